//! A GPU's atomic addition flushes subnormal `f32`s to zero in global memory, and nowhere else.

use crate::for_types;
use warpsmith::{Result, prelude::*};

#[device]
fn add_and_subtract<T: Float>(sums: &mut [T], differences: &mut [T], addends: &[T]) {
    for i in 0..addends.len() {
        sums.atomic_add(i, addends[i]);
        differences.atomic_sub(i, -addends[i]);
    }
}

/// `out` has four rows: a sum and a difference in global memory, and the same made in shared memory.
#[kernel(block = 1)]
fn in_each_memory<T: Float>(starts: &[T], addends: &[T], out: &mut [T]) {
    let mut fixed = shared::array::<T>(8);
    let mut sized_at_launch = shared::dynamic::<T>();
    let len = starts.len();
    for row in out.chunks_mut(len) {
        row.copy_from_slice(starts);
    }
    fixed[..len].copy_from_slice(starts);
    sized_at_launch.copy_from_slice(starts);
    let (sums, rest) = out.split_at_mut(len);
    add_and_subtract(sums, rest, addends);
    add_and_subtract(&mut fixed, &mut sized_at_launch, addends);
    rest[len..2 * len].copy_from_slice(&fixed[..len]);
    rest[2 * len..].copy_from_slice(&sized_at_launch);
}

fn four_rows<T: Float>(dev: &Device, starts: &[T], addends: &[T]) -> Result<Vec<T>> {
    let (len, mut out) = (starts.len(), dev.zeros(4 * starts.len())?);
    in_each_memory(&dev.upload(starts)?, &dev.upload(addends)?, &mut out).grid(1).dynamic_shared(len).run(dev)?;
    out.to_vec()
}

#[kernel(block = 1)]
fn other_atomics(tiny: f32, cells: &mut [f32]) {
    cells.atomic_max(0, tiny);
    cells.atomic_swap(1, tiny);
    cells.atomic_store(2, tiny);
    cells[3] = cells.atomic_add(4, 1.0);
}

const SIGN: u32 = 1 << 31;
const LEAST_NORMAL: u32 = 1 << 23;

testkit::on_each_back_end! {
    fn adding_f32_flushes_operands_and_results_in_global_memory_alone(dev: &Device) -> Result<()> {
        let starts = [0, 1000, LEAST_NORMAL, LEAST_NORMAL + 5, SIGN | (LEAST_NORMAL + 5), SIGN | 7];
        let addends = [1000, LEAST_NORMAL, 1000, SIGN | LEAST_NORMAL, LEAST_NORMAL, SIGN | 7];
        let flushed = [0, LEAST_NORMAL, LEAST_NORMAL, 0, SIGN, SIGN];
        let exact = [1000, LEAST_NORMAL + 1000, LEAST_NORMAL + 1000, 5, SIGN | 5, SIGN | 14];
        let rows = four_rows(dev, &starts.map(f32::from_bits), &addends.map(f32::from_bits))?;
        assert_eq!(Vec::from_iter(rows.into_iter().map(f32::to_bits)), [flushed, flushed, exact, exact].concat());
        Ok(())
    }

    fn adding_other_floats_keeps_subnormals(dev: &Device) -> Result<()> {
        fn check<T: Float>(dev: &Device) -> Result<()> {
            let quarter = T::MIN_POSITIVE / T::from_f32(4.0);
            assert_eq!(four_rows(dev, &[quarter], &[quarter])?, [quarter + quarter; 4]);
            Ok(())
        }
        for_types!(dev, check: f16, bf16, f64)
    }

    fn other_atomics_and_the_old_value_keep_subnormals(dev: &Device) -> Result<()> {
        let tiny = f32::from_bits(1000);
        let mut cells = dev.upload(&[0.0, 0.0, 0.0, 0.0, tiny])?;
        other_atomics(tiny, &mut cells).grid(1).run(dev)?;
        assert_eq!(cells.to_vec()?, [tiny, tiny, tiny, tiny, 1.0]);
        Ok(())
    }
}
