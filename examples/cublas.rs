//! A kernel between two cuBLAS calls, in a program that cudarc owns: `W2 * relu(W1 * x + bias)`.
//!
//! Needs a GPU and cuBLAS: `cargo run --example cublas --features cublas`

use warpsmith::cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_T;
use warpsmith::cudarc::cublas::{CudaBlas, Gemv, GemvConfig};
use warpsmith::prelude::*;

const N: usize = 100;

#[kernel(block = 128)]
fn bias_relu(bias: &[f32], hidden: &mut [f32]) {
    let i = thread::global_idx().x;
    if i < hidden.len() {
        hidden[i] = (hidden[i] + bias[i]).max(0.0);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // If your program already has a cudarc stream, call `Device::from_cudarc(stream)` instead.
    let dev = Device::cuda(0)?;
    let stream = dev.cudarc_stream().ok_or("a GPU has a stream")?;
    let blas = CudaBlas::new(stream.clone())?;

    // The inputs are small integers, so that every sum is exact in any order.
    let numbers = |count: usize, period: usize| (0..count).map(|i| (i % period) as f32 - 3.0).collect::<Vec<_>>();
    let (w1, w2, x, bias) = (numbers(N * N, 7), numbers(N * N, 9), numbers(N, 8), numbers(N, 5));
    let (w1_gpu, w2_gpu, x_gpu) = (stream.clone_htod(&w1)?, stream.clone_htod(&w2)?, stream.clone_htod(&x)?);
    let mut hidden = stream.alloc_zeros::<f32>(N)?;
    let (bias_gpu, mut y) = (dev.upload(&bias)?, dev.zeros::<f32>(N)?);

    let n = N as i32;
    let by_rows = GemvConfig { trans: CUBLAS_OP_T, m: n, n, alpha: 1.0, lda: n, incx: 1, beta: 0.0, incy: 1 };
    // SAFETY: the matrix has N x N elements, and the vectors N.
    unsafe { blas.gemv(by_rows, &w1_gpu, &x_gpu, &mut hidden) }?;
    // `hidden` is cudarc's, and `y` is a `Buffer`. Neither is copied.
    bias_relu(&bias_gpu, &mut hidden).threads(N).launch(&dev)?;
    // SAFETY: as above.
    unsafe { blas.gemv(by_rows, &w2_gpu, &hidden, &mut y.as_cudarc_mut()?) }?;

    let times = |w: &[f32], x: &[f32]| -> Vec<f32> {
        w.chunks(N).map(|row| row.iter().zip(x).map(|(w, x)| w * x).sum()).collect()
    };
    let hidden: Vec<_> = times(&w1, &x).iter().zip(&bias).map(|(sum, bias)| (sum + bias).max(0.0)).collect();
    assert_eq!(y.to_vec()?, times(&w2, &hidden));
    println!("cuBLAS, a kernel and cuBLAS again agree with plain Rust, on {dev}");
    Ok(())
}
