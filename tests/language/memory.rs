//! Local and shared arrays, alone and through helpers.

use warpsmith::{Result, prelude::*};

#[device]
fn number_cells(cells: &mut Array2<u32>) {
    let [rows, cols] = cells.shape();
    for row in 0..rows {
        for col in 0..cols {
            cells[[row, col]] = (row * 10 + col) as u32;
        }
    }
}

#[device]
fn corner(cube: &Array3<u32>) -> u32 {
    let [a, b, c] = cube.shape();
    cube[[a - 1, b - 1, c - 1]]
}

#[device]
fn total(values: &[u32]) -> u32 {
    values.iter().sum()
}

/// Keeps a value between calls, in its instance's own array.
#[device]
fn exchange<T: Scalar>(#[specialize] key: u8, value: T, is_first: bool) -> T {
    let mut kept = shared::array::<T>(1);
    let old = if is_first { T::from_u32(key as u32) } else { kept[0] };
    kept[0] = value;
    old
}

gives! {
    fn a_local_array_starts_as_zeros_each_time(out: &mut [u32]) = [1, 1, 1], {
        for slot in out.iter_mut() {
            let mut counts = local::array::<u32>(2);
            counts[1] += 1;
            *slot = total(&counts);
        }
    }

    fn each_instance_of_a_function_has_its_own_shared_array(out: &mut [f32]) = [1.0, 10.0, 20.0, 30.0], {
        out[0] = exchange(1, 10.0f32, true);
        exchange(2, 20.0f32, true);
        exchange(1, 30u32, true);
        out[1] = exchange(1, 0.0f32, false);
        out[2] = exchange(2, 0.0f32, false);
        out[3] = exchange(1, 0u32, false) as f32;
    }

    fn whole_arrays_are_swapped(out: &mut [u32]) = [4, 2], {
        let (mut from, mut to) = (shared::array::<u32>(1), local::array::<u32>(2));
        from[0] = 1;
        for _ in 0..out.len() {
            to[0] = from[0] * 2;
            std::mem::swap(&mut from, &mut to);
        }
        (out[0], out[1]) = (from[0], to.len() as u32);
    }
}

#[kernel(block = 1)]
fn shapes(out: &mut [u32]) {
    let mut dynamic = shared::dynamic_2d::<u32>();
    let empty = shared::dynamic::<u32>();
    let (mut fixed, mut own) = (shared::array::<u32>([2, 3]), local::array::<u32>([3, 1]));
    let mut cube = local::array::<u32>([2, 3, 4]);
    number_cells(&mut dynamic);
    number_cells(&mut fixed);
    number_cells(&mut own);
    cube.flat_mut()[23] = 7;
    fixed.row_mut(0).fill(1);
    out[0] = total(dynamic.row(1));
    out[1] = total(fixed.flat());
    out[2] = total(own.flat()) + total(&empty) + total(&local::array::<u32>(0));
    out[3] = corner(&cube) + total(&[1, 2]) + total(&out[..1]);
}

testkit::on_each_back_end! {
    fn helpers_take_any_array_with_its_shape(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(4)?;
        shapes(&mut out).grid(1).dynamic_shared([2, 4]).dynamic_shared(0).run(dev)?;
        assert_eq!(out.to_vec()?, [46, 36, 30, 56]);
        Ok(())
    }
}
