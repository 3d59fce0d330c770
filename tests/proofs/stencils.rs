//! Proofs of the indices of stencils, which read neighbouring elements and must handle borders.

use crate::Trial;
use warpsmith::prelude::*;

crate::trials![
    five_points_inside_a_border,
    seven_points_from_a_flat_index,
    signed_offsets_that_are_tested_or_clamped,
    windows_that_saturate_wrap_or_are_padded,
    a_shared_tile_with_a_halo,
    pooling_with_a_stride_and_a_struct_of_sizes
];

fn five_points_inside_a_border(trial: &Trial) {
    #[kernel(block = (8, 4))]
    fn laplace(u: &[f32], out: &mut [f32], w: usize, h: usize) {
        let Dim3 { x, y, .. } = thread::global_idx();
        let i = y * w + x;
        if x == 0 || y == 0 || x + 1 >= w || y >= h - 1 {
            return;
        }
        out[i] = u[i - 1] + u[i + 1] + u[i - w] + u[i + w] - 4.0 * u[i];
    }
    trial.assert_free([13 * 7, 13 * 6 - 1], |u, out| laplace(u, out, 13, 7).threads((13, 7)));
}

fn seven_points_from_a_flat_index(trial: &Trial) {
    #[kernel(block = 32)]
    fn diffuse(u: &[f32], out: &mut [f32], nx: usize, ny: usize, nz: usize) {
        let i = thread::global_idx().x;
        let (x, y, z) = (i % nx, i / nx % ny, i / (nx * ny));
        if z >= nz {
            return;
        }
        let mut sum = u[i];
        if x > 0 {
            sum += u[i - 1];
        }
        if y > 0 {
            sum += u[i - nx];
        }
        if z > 0 {
            sum += u[i - nx * ny];
        }
        if z + 1 < nz {
            sum += u[i + nx * ny];
        }
        if x + 1 < nx {
            sum += u[(z * ny + y) * nx + x + 1];
        }
        out[i] = sum;
    }
    trial.assert_free([105, 105], |u, out| diffuse(u, out, 7, 5, 3).threads(105));
}

fn signed_offsets_that_are_tested_or_clamped(trial: &Trial) {
    const STEPS: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
    #[kernel(block = (8, 4))]
    fn blur(image: &[f32], out: &mut [f32], w: i32, h: i32, radius: i32) {
        let (x, y) = (thread::global_idx().x as i32, thread::global_idx().y as i32);
        if x < w && y < h {
            let mut sum = 0.0;
            for dy in -radius..=radius {
                for dx in -radius..=radius {
                    sum += image[((y + dy).clamp(0, h - 1) * w + (x + dx).max(0).min(w - 1)) as usize];
                }
            }
            for (dx, dy) in STEPS {
                let (nx, ny) = (x + dx, y + dy);
                if nx >= 0 && nx < w && (0..h).contains(&ny) {
                    sum += image[ny as usize * w as usize + nx as usize];
                }
            }
            out[(y * w + x) as usize] = sum;
        }
    }
    trial.assert_free([11 * 6, 11 * 6], |image, out| blur(image, out, 11, 6, 2).threads((11, 6)));
}

fn windows_that_saturate_wrap_or_are_padded(trial: &Trial) {
    #[kernel(block = 32)]
    fn smooth(x: &[f32], out: &mut [f32], radius: usize) {
        let (i, n) = (thread::global_idx().x, x.len());
        if i >= n {
            return;
        }
        let mut sum = x[(i + n - 1) % n] + x[if i + 1 == n { 0 } else { i + 1 }];
        for j in i.saturating_sub(radius)..(i + radius + 1).min(n) {
            sum += x[j];
        }
        for k in 0..2 * radius + 1 {
            if i + k >= radius && i + k - radius < n {
                sum += x[i + k - radius];
            }
        }
        if let Some(before) = i.checked_sub(radius) {
            sum += x[before];
        }
        out[i] = sum + x[i.wrapping_sub(1).min(n - 1)];
    }
    trial.assert_proved([50, 50], |x, out| smooth(x, out, 3).threads(50));
}

fn a_shared_tile_with_a_halo(trial: &Trial) {
    #[kernel]
    fn convolve(x: &[f32], out: &mut [f32], radius: usize) {
        let mut tile = shared::dynamic::<f32>();
        let (t, start) = (thread::idx().x, block::idx().x * block::dim().x);
        let mut j = t;
        while j < tile.len() {
            let at = start + j;
            tile[j] = if at < radius || at - radius >= x.len() { 0.0 } else { x[at - radius] };
            j += block::dim().x;
        }
        block::sync();
        if start + t < x.len() {
            let mut sum = 0.0;
            for value in tile[t..t + 2 * radius + 1].iter() {
                sum += value;
            }
            out[start + t] = sum;
        }
    }
    trial.assert_free([70, 70], |x, out| convolve(x, out, 4).threads(70).block(32).dynamic_shared(40));
}

fn pooling_with_a_stride_and_a_struct_of_sizes(trial: &Trial) {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Sizes {
        channels: u32,
        image: [u32; 2],
        window: u32,
        stride: u32,
    }
    #[kernel(block = 32)]
    fn max_pool(image: &[f32], out: &mut [f32], sizes: Sizes) {
        let (h, w) = (sizes.image[0] as usize, sizes.image[1] as usize);
        let (window, stride) = (sizes.window as usize, sizes.stride as usize);
        let (rows, cols) = ((h - window) / stride + 1, (w - window) / stride + 1);
        let i = thread::global_idx().x;
        if i < sizes.channels as usize * rows * cols {
            let (channel, rest) = (i / (rows * cols), i % (rows * cols));
            let row = rest / cols;
            let col = rest - row * cols;
            let mut best = f32::MIN;
            for r in 0..window {
                for c in 0..window {
                    best = best.max(image[(channel * h + row * stride + r) * w + col * stride + c]);
                }
            }
            out[i] = best;
        }
    }
    let sizes = Sizes { channels: 3, image: [7, 9], window: 3, stride: 2 };
    trial.assert_free([3 * 7 * 9, 3 * 3 * 4], |image, out| max_pool(image, out, sizes).threads(36));
}
