//! Kernels that are written with views lose their checks, and count in 32 bits.

use warpsmith::{Launch, Result, prelude::*};

#[kernel(block = (8, 4, 2))]
fn stencil(x: NdView<f32, 3>, mut y: NdViewMut<f32, 3>) {
    let (Dim3 { x: k, y: j, z: i }, [depth, rows, cols]) = (thread::global_idx(), y.shape());
    if i < depth && j < rows && k < cols {
        let around = x.narrow(0, i..i + 3).narrow(1, j..j + 3);
        y[[i, j, k]] = around[[0, 1, k + 1]] + around[[2, 1, k + 1]] + around.at(1)[[1, k]] + x[[i + 1, j + 1, k + 2]];
    }
}

#[kernel(block = 32)]
fn row_sums(rows: usize, cols: usize, x: &[f32], sums: &mut [f32]) {
    let (x, mut sums, row) = (x.view([rows, cols]), sums.view_strided_mut([rows], [2]), thread::global_idx().x);
    if row < rows {
        let line = x.at(row);
        sums[row] = (0..line.len()).map(|col| line[col]).sum();
    }
}

#[kernel(block = 32)]
fn mix(parts: [&[u32]; 3], bias: Option<&[u32]>, out: &mut [u32]) {
    let (i, halves) = (thread::global_idx().x, out.cast_mut::<u16>());
    if i < halves.len() {
        halves[i] = (parts.iter().map(|part| part[i]).sum::<u32>() + bias.map_or(0, |bias| bias[i])) as u16;
    }
}

#[track_caller]
fn assert_is_proved<const N: usize>(launch: Launch<'_, N>) -> Result<()> {
    let source = launch.cuda_source()?;
    let body = source.split_once("__global__").and_then(|(_, kernel)| kernel.split_once('{')).unwrap().1;
    assert!(!source.contains("Reporter") && !body.contains("size_t"), "{source}");
    Ok(())
}

#[kernel(block = 32)]
fn double(x: NdView<f32, 3>, mut y: NdViewMut<f32, 3>) {
    let i = thread::global_idx().x;
    if i < y.len() {
        let [planes, rows, cols] = y.shape();
        let at = [i / cols / rows % planes, i / cols % rows, i % cols];
        y[at] = 2.0 * x[at];
    }
}

#[test]
fn an_index_with_a_name_keeps_its_proof() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut y) = (sim.zeros(24)?, sim.zeros(24)?);
    assert_is_proved(double(x.view([2, 3, 4]), y.view_mut([2, 3, 4])).threads(24))
}

#[test]
fn no_check_is_left() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut y) = (sim.zeros(7 * 11 * 22)?, sim.zeros(5 * 9 * 20)?);
    assert_is_proved(stencil(x.view([7, 11, 22]), y.view_mut([5, 9, 20])).threads((20, 9, 5)))?;
    assert_is_proved(row_sums(77, 22, &x, &mut y).threads(77))?;
    let (part, mut out) = (sim.zeros(100)?, sim.zeros(50)?);
    assert_is_proved(mix([&part; 3], Some(&part), &mut out).threads(100))
}
