//! Proofs that need facts, such as guards and lengths, to pass into and out of `#[device]` functions.

use crate::Trial;
use warpsmith::prelude::*;

crate::trials![
    a_guard_an_index_and_an_option_from_methods,
    rows_given_to_helpers_and_positions_given_back,
    a_merge_of_two_local_arrays
];

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Board {
    w: usize,
    h: usize,
}

#[device]
impl Board {
    fn holds(&self, x: usize, y: usize) -> bool {
        if x >= self.w {
            return false;
        }
        y < self.h
    }

    fn at(&self, x: usize, y: usize) -> usize {
        assert!(x < self.w, "column {x} is off the board");
        y * self.w + x
    }

    fn below(&self, x: usize, y: usize) -> Option<usize> {
        if y + 1 < self.h { Some(self.at(x, y + 1)) } else { None }
    }
}

fn a_guard_an_index_and_an_option_from_methods(trial: &Trial) {
    #[kernel(block = (4, 4))]
    fn fall(cells: &[f32], out: &mut [f32], board: Board) {
        let Dim3 { x, y, .. } = thread::global_idx();
        if board.holds(x, y) {
            out[board.at(x, y)] = match board.below(x, y) {
                Some(i) => cells[i] + cells[i - board.w],
                None => 0.0,
            };
        }
    }
    trial.assert_free([30, 30], |cells, out| fall(cells, out, Board { w: 6, h: 5 }).threads((6, 5)));
}

#[device]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[device]
fn position_of_greatest(values: &[f32]) -> usize {
    let mut best = 0;
    for i in 1..values.len() {
        if values[i] > values[best] {
            best = i;
        }
    }
    best
}

#[device]
fn position_of(values: &[f32], wanted: f32) -> Option<usize> {
    for i in 0..values.len() {
        if values[i] == wanted {
            return Some(i);
        }
    }
    None
}

fn rows_given_to_helpers_and_positions_given_back(trial: &Trial) {
    #[kernel(block = 32)]
    fn score(x: &[f32], out: &mut [f32], cols: usize) {
        let row = thread::global_idx().x;
        if row < x.len() / cols {
            let mine = &x[row * cols..row * cols + cols];
            let found = if let Some(at) = position_of(mine, 3.0) { mine[at] } else { 0.0 };
            out[row] = dot(mine, &x[..cols]) + mine[position_of_greatest(mine)] + found;
        }
    }
    trial.assert_free([9 * 5, 9], |x, out| score(x, out, 5).grid(1));
}

fn a_merge_of_two_local_arrays(trial: &Trial) {
    #[device]
    fn merge(a: &[f32], b: &[f32], out: &mut [f32]) {
        let (mut i, mut j) = (0, 0);
        while i < a.len() && j < b.len() {
            if a[i] < b[j] {
                out[i + j] = a[i];
                i += 1;
            } else {
                out[i + j] = b[j];
                j += 1;
            }
        }
    }
    #[kernel(block = 32)]
    fn medians(x: &[f32], out: &mut [f32], #[specialize] n: usize) {
        let (t, mut both) = (thread::idx().x, local::array::<f32>(2 * n));
        merge(&x[t..t + n], &x[t + n..t + 2 * n], &mut both);
        out[t] = both[n];
    }
    trial.assert_free([41, 32], |x, out| medians(x, out, 5).grid(1));
}
