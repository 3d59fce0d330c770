//! Loops whose stride doubles or halves.

use crate::Trial;
use warpsmith::prelude::*;

crate::trials![
    a_scan_by_doubling,
    a_scan_that_sweeps_up_and_down,
    interleaved_reductions,
    bitonic_sorts,
    butterflies,
    a_binary_search_and_an_insertion_sort
];

fn a_scan_by_doubling(trial: &Trial) {
    #[kernel(block = 64)]
    fn scan(x: &[f32], out: &mut [f32]) {
        let mut both = shared::array::<f32>([2, 64]);
        let (t, i) = (thread::idx().x, thread::global_idx().x);
        both[[0, t]] = if i < x.len() { x[i] } else { 0.0 };
        let (mut from, mut offset) = (0, 1);
        while offset < 64 {
            block::sync();
            both[[1 - from, t]] = both[[from, t]] + if t >= offset { both[[from, t - offset]] } else { 0.0 };
            from = 1 - from;
            offset *= 2;
        }
        if i < x.len() {
            out[i] = both[[from, t]];
        }
    }
    trial.assert_free([100, 100], |x, out| scan(x, out).threads(100));
}

fn a_scan_that_sweeps_up_and_down(trial: &Trial) {
    #[kernel]
    fn scan(x: &[f32], out: &mut [f32]) {
        let mut tree = shared::dynamic::<f32>();
        let (t, n) = (thread::idx().x, tree.len());
        (tree[2 * t], tree[2 * t + 1]) = (x[2 * t], x[2 * t + 1]);
        let (mut offset, mut active) = (1, n >> 1);
        while active > 0 {
            block::sync();
            if t < active {
                tree[offset * (2 * t + 2) - 1] += tree[offset * (2 * t + 1) - 1];
            }
            offset *= 2;
            active >>= 1;
        }
        if t == 0 {
            tree[n - 1] = 0.0;
        }
        active = 1;
        while active < n {
            offset >>= 1;
            block::sync();
            if t < active {
                let (left, right) = (offset * (2 * t + 1) - 1, offset * (2 * t + 2) - 1);
                (tree[left], tree[right]) = (tree[right], tree[left] + tree[right]);
            }
            active *= 2;
        }
        block::sync();
        (out[2 * t], out[2 * t + 1]) = (tree[2 * t], tree[2 * t + 1]);
    }
    trial.assert_free([64, 64], |x, out| scan(x, out).grid(1).block(32).dynamic_shared(64));
}

fn interleaved_reductions(trial: &Trial) {
    #[kernel(block = 64)]
    fn sum(x: &[f32], out: &mut [f32]) {
        let mut part = shared::array::<f32>(64);
        let t = thread::idx().x;
        part[t] = x[thread::global_idx().x];
        let mut stride = 1;
        while stride < 64 {
            block::sync();
            if t.is_multiple_of(2 * stride) {
                part[t] += part[t + stride];
            }
            stride *= 2;
        }
        for level in 0..6 {
            let at = (2 * t) << level;
            block::sync();
            if at < 64 {
                part[at] += part[at + (1 << level)];
            }
        }
        if t == 0 {
            out[block::idx().x] = part[0];
        }
    }
    trial.assert_free([192, 3], |x, out| sum(x, out).grid(3));
}

fn bitonic_sorts(trial: &Trial) {
    #[kernel(block = 64)]
    fn in_block(x: &[f32], out: &mut [f32]) {
        let mut keys = shared::array::<f32>(64);
        let t = thread::idx().x;
        keys[t] = x[thread::global_idx().x];
        let mut run = 2;
        while run <= 64 {
            let mut gap = run / 2;
            while gap > 0 {
                block::sync();
                let other = t ^ gap;
                if other > t && (keys[t] > keys[other]) == (t & run == 0) {
                    keys.swap(t, other);
                }
                gap /= 2;
            }
            run *= 2;
        }
        block::sync();
        out[thread::global_idx().x] = keys[t];
    }
    #[kernel(block = 32)]
    fn one_pass(x: &[f32], out: &mut [f32], gap: usize) {
        let t = thread::global_idx().x;
        let low = 2 * t - (t & (gap - 1));
        (out[low], out[low + gap]) = (x[low].min(x[low + gap]), x[low].max(x[low + gap]));
    }
    trial.assert_free([128, 128], |x, out| in_block(x, out).grid(2));
    trial.assert_free([128, 128], |x, out| one_pass(x, out, 16).grid(2));
}

fn butterflies(trial: &Trial) {
    #[kernel(block = 32)]
    fn hadamard(x: &[f32], out: &mut [f32], stages: u32) {
        let mut line = shared::array::<f32>(64);
        let t = thread::idx().x;
        for i in [t, t + 32] {
            line[(i as u32).reverse_bits() as usize >> (32 - stages)] = x[i];
        }
        for stage in 0..stages {
            let half = 1 << stage;
            let i = t / half * 2 * half + t % half;
            block::sync();
            (line[i], line[i + half]) = (line[i] + line[i + half], line[i] - line[i + half]);
        }
        block::sync();
        (out[t], out[t + 32]) = (line[t], line[t + 32]);
    }
    trial.assert_free([64, 64], |x, out| hadamard(x, out, 6).grid(1));
}

fn a_binary_search_and_an_insertion_sort(trial: &Trial) {
    #[kernel(block = 32)]
    fn rank(x: &[f32], out: &mut [f32]) {
        let mut sorted = local::array::<f32>(12);
        for i in 0..sorted.len() {
            let mut j = i;
            while j > 0 && sorted[j - 1] > x[i] {
                sorted[j] = sorted[j - 1];
                j -= 1;
            }
            sorted[j] = x[i];
        }
        let (mut low, mut high) = (0, sorted.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if sorted[middle] < thread::idx().x as f32 {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        out[thread::idx().x] = sorted[low.min(11)];
    }
    trial.assert_free([12, 32], |x, out| rank(x, out).grid(1));
}
