//! Proofs of indices that a loop carries from one round to the next.

use crate::{Trial, Tried};
use warpsmith::prelude::*;

crate::trials![
    buffers_that_take_turns,
    three_rows_in_rotation_along_a_wavefront,
    positions_in_a_ring,
    a_list_that_grows_up_to_a_limit,
    positions_that_searches_find
];

fn buffers_that_take_turns(trial: &Trial) {
    #[kernel(block = 8)]
    fn relax(x: &[f32], out: &mut [f32], rounds: usize) {
        let mut rows = shared::array::<f32>([2, 8]);
        let t = thread::idx().x;
        rows[[0, t]] = x[t];
        let (mut from, mut to) = (0, 1);
        let (mut flipped, mut toggled, mut offset) = (0, 0, 0);
        for _ in 0..rounds {
            block::sync();
            rows[[to, t]] = rows[[flipped, (t + 1) % 8]] + rows[[toggled, t]] + rows.flat()[offset + t];
            std::mem::swap(&mut from, &mut to);
            flipped = 1 - flipped;
            toggled ^= 1;
            offset ^= 8;
        }
        out[t] = rows[[from, t]];
    }
    trial.assert_free([8, 8], |x, out| relax(x, out, 9).grid(1));
}

fn three_rows_in_rotation_along_a_wavefront(trial: &Trial) {
    #[kernel(block = 4)]
    fn align(x: &[f32], out: &mut [f32], m: usize) {
        let (a, b) = x.split_at(m);
        let mut rows = shared::array::<f32>([3, 12]);
        let (t, n) = (thread::idx().x, b.len());
        for i in (t..rows.len()).step_by(4) {
            rows.flat_mut()[i] = 0.0;
        }
        let (mut older, mut old, mut new) = (0, 1, 2);
        for diagonal in 2..=m + n {
            block::sync();
            for i in (diagonal.saturating_sub(n).max(1) + t..=m.min(diagonal - 1)).step_by(4) {
                let score = rows[[older, i - 1]] + a[i - 1] * b[diagonal - i - 1];
                rows[[new, i]] = score.max(rows[[old, i - 1]]).max(rows[[old, i]]);
                out[diagonal - i - 1] = score;
            }
            (older, old, new) = (old, new, older);
        }
    }
    trial.assert_free([11 + 7, 7], |x, out| align(x, out, 11).grid(1));
}

fn positions_in_a_ring(trial: &Trial) {
    #[kernel(block = 1)]
    fn fold_up(x: &[f32], out: &mut [f32], size: usize) {
        let (mut up, mut down, mut leaping) = (0, 0, 0);
        for value in x {
            out[up] += value;
            out[down] += value;
            out[leaping] += value;
            up += 1;
            if up == size {
                up = 0;
            }
            down = if down == 0 { size - 1 } else { down - 1 };
            leaping += 3;
            if leaping >= size {
                leaping -= size;
            }
        }
    }
    trial.assert_free([40, 5], |x, out| fold_up(x, out, 5).grid(1));
}

fn a_list_that_grows_up_to_a_limit(trial: &Trial) {
    #[kernel(block = 1)]
    fn neighbours(x: &[f32], out: &mut [f32]) {
        let (mut near, mut count) = ([0.0; 8], 0);
        for &value in x {
            if value < 5.0 && count < 8 {
                near[count] = value;
                count += 1;
            }
        }
        for k in 0..count {
            out[k] = near[k];
        }
    }
    trial.assert_free([100, 8], |x, out| neighbours(x, out).grid(1));
}

fn positions_that_searches_find(trial: &Trial) {
    #[kernel(block = 1)]
    fn mark(x: &[f32], out: &mut [f32]) {
        let squares = x.iter().map(|v| v * v).enumerate();
        let (greatest, _) = squares.fold((0, 0.0), |best, (k, v)| if v > best.1 { (k, v) } else { best });
        out[greatest] = 1.0;
        if let Some(first) = x.iter().position(|v| *v > 5.0) {
            out[first] = 2.0;
        }
        out[(0..x.len()).reduce(|a, b| if x[b] < x[a] { b } else { a }).unwrap()] = 3.0;
    }
    trial.assert_free([4, 4], |x, out| mark(x, out).grid(1));

    let Tried { outcome, .. } = trial.launch([0, 1], |x, out| mark(x, out).grid(1));
    assert!(outcome.unwrap_err().to_string().contains("unwrap"));
}
