//! Indices that come from data, whose checks stay.

use warpsmith::{Result, prelude::*};

#[kernel(block = 1)]
fn sum_range(ends: &[u64], x: &[f32], out: &mut [f32]) {
    let mut sum = 0.0;
    for k in ends[0] as usize..ends[1] as usize {
        sum += x[k];
    }
    out[0] = sum;
}

#[kernel(block = 4)]
fn product(starts: &[u32], cols: &[u32], x: &[f32], y: &mut [f32]) {
    let row = thread::global_idx().x;
    let mut sum = 0.0;
    for k in starts[row] as usize..starts[row + 1] as usize {
        sum += x[cols[k] as usize];
    }
    y[row] = sum;
}

#[kernel(block = 2)]
fn count(keys: &[u32], counts: &mut [u32]) {
    for i in (thread::idx().x..keys.len()).step_by(2) {
        counts.atomic_add(keys[i] as usize, 1);
    }
}

testkit::on_each_back_end! {
    fn a_long_loop_over_data_faults_at_the_first_bad_index(device: &Device) -> Result<()> {
        for device in [device, &device.with_all_checks()] {
            let (x, mut out) = (device.upload(&[1.0; 10_000])?, device.zeros::<f32>(1)?);
            sum_range(&device.upload(&[3, 9003])?, &x, &mut out).grid(1).run(device)?;
            let error = sum_range(&device.upload(&[3, u64::MAX])?, &x, &mut out).grid(1).run(device).unwrap_err();
            assert!(error.to_string().ends_with("the len is 10000 but the index is 10000"), "{error}");
            assert_eq!(out.to_vec()?, [9000.0]);
        }
        Ok(())
    }

    fn a_sparse_product_keeps_its_indices_in_32_bits(device: &Device) -> Result<()> {
        for device in [device, &device.with_all_checks()] {
            let (starts, cols) = (device.upload(&[0, 2, 2, 3, 6])?, device.upload(&[0, 1, 2, 2, 1, 0])?);
            let (x, mut y) = (device.upload(&[1.0, 10.0, 100.0])?, device.zeros::<f32>(4)?);
            let source = product(&starts, &cols, &x, &mut y).grid(1).cuda_source()?;
            assert!(source.contains("for (unsigned k =") && source.contains("unsigned first,"), "{source}");
            product(&starts, &cols, &x, &mut y).grid(1).run(device)?;
            assert_eq!(y.to_vec()?, [11.0, 0.0, 100.0, 111.0]);
        }
        Ok(())
    }

    fn a_scatter_that_loads_ahead_reports_its_own_index(device: &Device) -> Result<()> {
        for device in [device, &device.with_all_checks()] {
            let (keys, mut counts) = (device.upload(&[2, 0, 2, 1, 2, 7, 0, 9])?, device.zeros::<u32>(3)?);
            let source = count(&keys, &mut counts).grid(1).cuda_source()?;
            assert!(source.contains("#pragma unroll 4"), "{source}");
            // With a fence anywhere in a kernel, each of its atomics waits for a result that nobody reads.
            assert!(!source.contains("__threadfence"), "{source}");
            count(&keys.slice(..5), &mut counts).grid(1).run(device)?;
            assert_eq!(counts.to_vec()?, [1, 1, 3]);
            let error = count(&keys, &mut counts).grid(1).run(device).unwrap_err();
            assert!(error.to_string().ends_with("the len is 3 but the index is 7"), "{error}");
        }
        Ok(())
    }
}
