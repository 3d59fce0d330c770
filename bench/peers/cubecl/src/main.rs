//! Checks and times five of the benchmark's kernels in CubeCL, at the same sizes. Needs a GPU.

mod kernels;

use cubecl::cuda::{CudaDevice, CudaRuntime as R};
use cubecl::prelude::*;
use cubecl::server::Handle;
use std::time::Instant;

const N: usize = 1 << 26;

fn array(handle: &Handle, len: usize) -> ArrayArg<R> {
    // SAFETY: every buffer holds `N` floats, and no length is above that.
    unsafe { ArrayArg::from_raw_parts(handle.clone(), len) }
}

fn random(seed: u64, scale: f32) -> Vec<f32> {
    let mut generator = fastrand::Rng::with_seed(seed);
    (0..N).map(|_| scale * generator.f32()).collect()
}

/// Compares some of the first `outputs` results with `expected`, and prints the median of 7 batches of launches.
fn measure(
    client: &ComputeClient<R>,
    name: &str,
    outputs: usize,
    launch: impl Fn(&Handle),
    expected: impl Fn(usize) -> f64,
) {
    let out = client.create_from_slice(f32::as_bytes(&vec![0.0; N]));
    launch(&out);
    let bytes = client.read_one(out.clone()).expect("the results");
    for index in (0..16).map(|sample| sample * (outputs - 1) / 15) {
        let (found, wanted) = (f64::from(f32::from_bytes(&bytes)[index]), expected(index));
        assert!((found - wanted).abs() <= 2e-3 * wanted, "{name}: output {index} is {found}, not {wanted}");
    }
    let repeats = if matches!(name, "matmul" | "esp") { 5 } else { 100 };
    let batch = |_| {
        let start = Instant::now();
        (0..repeats).for_each(|_| launch(&out));
        cubecl::future::block_on(client.sync()).expect("the launches");
        start.elapsed().as_secs_f64() * 1e3 / f64::from(repeats)
    };
    let mut times: Vec<f64> = (0..7).map(batch).collect();
    times.sort_by(f64::total_cmp);
    println!("{name:17} CubeCL {:8.4} ms", times[3]);
}

fn main() {
    let client = &R::client(&CudaDevice::default());
    let (x, y, small) = (random(1, 1.0), random(2, 1.0), random(3, 0.002));
    let [on_x, on_y, on_small] = [&x, &y, &small].map(|values| client.create_from_slice(f32::as_bytes(values)));
    let (grid, line, square) = (|x, y| CubeCount::Static(x, y, 1), CubeDim::new_1d, CubeDim::new_2d);

    let saxpy = |out: &Handle| {
        kernels::saxpy::launch::<R>(
            client,
            grid(N as u32 / 256, 1),
            line(256),
            2.0f32,
            array(&on_x, N),
            array(out, N),
            N,
        )
    };
    measure(client, "saxpy", N, saxpy, |i| 2.0 * f64::from(x[i]));

    let transpose = |out: &Handle| {
        kernels::transpose::launch::<R>(
            client,
            grid(256, 256),
            square(32, 8),
            array(&on_x, N),
            array(out, N),
            8192,
            8192,
        )
    };
    measure(client, "transpose", N, transpose, |i| x[i % 8192 * 8192 + i / 8192].into());

    let reduce = |out: &Handle| {
        kernels::reduce::launch::<R>(client, grid(1056, 1), line(256), array(&on_x, N), array(out, 1056), N)
    };
    measure(client, "reduce", 1056, reduce, |i| {
        x.chunks(256).skip(i).step_by(1056).flatten().map(|v| f64::from(*v)).sum()
    });

    let (n, len) = (4096, 4096 * 4096);
    let matmul = |out: &Handle| {
        kernels::matmul::launch::<R>(
            client,
            grid(128, 128),
            square(32, 32),
            array(&on_x, len),
            array(&on_y, len),
            array(out, len),
            n,
        )
    };
    measure(client, "matmul", len, matmul, |i| (0..n).map(|k| f64::from(x[i / n * n + k] * y[k * n + i % n])).sum());

    let (m, degree) = (16384, 56);
    let esp = |out: &Handle| {
        kernels::esp::launch::<R>(client, grid(128, 1), line(128), array(&on_small, m), array(out, m), m, degree)
    };
    measure(client, "esp", m, esp, |left_out| {
        let mut sums = vec![0.0; degree + 1];
        sums[0] = 1.0;
        for i in (0..m).filter(|i| *i != left_out) {
            (0..degree).rev().for_each(|j| sums[j + 1] += f64::from(small[i]) * sums[j]);
        }
        sums[degree]
    });
}
