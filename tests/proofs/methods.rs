//! Indices that come from the methods of numbers and iterators, and from tables.

use crate::{Trial, Tried};
use warpsmith::prelude::*;

crate::trials![
    a_periodic_boundary,
    offsets_in_tables_of_tuples_and_structs,
    a_row_that_a_faulted_thread_did_not_copy_may_hold_anything,
    strides_that_are_skipped_to_or_counted_first,
    a_window_with_weights_by_distance,
    counted_and_reversed_bits,
    an_element_that_get_mut_gave_is_tested_once
];

fn a_periodic_boundary(trial: &Trial) {
    #[kernel(block = 8)]
    fn shift(x: &[f32], out: &mut [f32]) {
        let (i, n) = (thread::idx().x, x.len());
        out[(i as i32 - 1).rem_euclid(n as i32) as usize] = x[(i as isize - 20).rem_euclid(n as isize) as usize];
    }
    let source = trial.assert_proved([8, 8], |x, out| shift(x, out).grid(1));
    assert!(
        source.contains("out[modulo_euclid(i - 1, n, ") && source.contains("x[modulo_euclid(i - 20, n, "),
        "{source}"
    );
}

fn offsets_in_tables_of_tuples_and_structs(trial: &Trial) {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Tap {
        weight: u32,
        offset: i32,
    }
    const STEPS: [(isize, isize); 3] = [(-1, 0), (1, 0), (0, 2)];
    const TAPS: [Tap; 2] = [Tap { weight: 100, offset: -1 }, Tap { weight: 300, offset: 1 }];
    #[kernel(block = 1)]
    fn spread(x: &[f32], out: &mut [f32]) {
        let i = thread::idx().x + 1;
        for (dx, dy) in STEPS {
            out[i.wrapping_add_signed(dx)] += x[dy as usize];
        }
        for tap in TAPS {
            out[(i as i32 + tap.offset) as usize] += tap.weight as f32;
        }
        for (dx, weight) in [(-1, 0.5), (1, 0.25)] {
            out[(i as i32 + dx) as usize] += weight;
        }
        for [dx, weight] in [[-1, 50], [1, 25]] {
            out[(i as i32 + dx) as usize] += weight as f32;
        }
    }
    trial.assert_free([3, 3], |x, out| spread(x, out).grid(1));
}

fn a_row_that_a_faulted_thread_did_not_copy_may_hold_anything(trial: &Trial) {
    const ROWS: [[usize; 2]; 2] = [[0, 1], [1, 0]];
    #[kernel(block = 1)]
    fn pick(x: &[f32], out: &mut [f32]) {
        let rows = [ROWS[x[0] as usize], ROWS[1]];
        out[0] = x[rows[thread::idx().x][0]];
    }
    let Tried { report, source, .. } = trial.launch([2, 1], |x, out| pick(x, out).grid(1));
    report.inspect(|report| assert_eq!(report.checks_left, 2, "{report}\n{source}"));
}

fn strides_that_are_skipped_to_or_counted_first(trial: &Trial) {
    #[kernel(block = 4)]
    fn copy(x: &[f32], out: &mut [f32]) {
        let t = thread::idx().x;
        for (j, value) in x.iter().enumerate().skip(t).step_by(4) {
            out[j] = *value;
        }
        for j in (t..x.len()).step_by(4).rev() {
            out[j] += x[j];
        }
        for round in 0..(x.len() - t).div_ceil(4) {
            out[t + round * 4] *= 2.0;
        }
    }
    trial.assert_free([10, 10], |x, out| copy(x, out).grid(1));
    assert!(
        trial.assert_proved([12, 12], |x, out| copy(x, out).grid(1)).contains("for (int j = t; j < x_len; j += 4)")
    );
}

fn a_window_with_weights_by_distance(trial: &Trial) {
    #[kernel(block = 8)]
    fn blur(x: &[f32], out: &mut [f32], radius: usize) {
        let (i, weights) = (thread::idx().x, &x[..radius + 1]);
        for j in i.saturating_sub(radius)..=(i + radius).min(x.len() - 1) {
            out[i] += x[j] * weights[i.abs_diff(j)];
        }
    }
    trial.assert_free([8, 8], |x, out| blur(x, out, 2).grid(1));
}

fn counted_and_reversed_bits(trial: &Trial) {
    #[kernel(block = 16)]
    fn permute(x: &[f32], out: &mut [f32]) {
        let (t, n) = (thread::idx().x, x.len());
        let mut sum = x[(n - 5).next_power_of_two() - 1] + x[(x[t] as u8).count_ones() as usize];
        let mut members = x[t] as u16;
        while members != 0 {
            sum += x[members.trailing_zeros() as usize];
            members &= members - 1;
        }
        out[(t as u32).reverse_bits() as usize >> (32 - n.ilog2())] = sum;
    }
    trial.assert_proved([16, 16], |x, out| permute(x, out).grid(1));
}

fn an_element_that_get_mut_gave_is_tested_once(trial: &Trial) {
    #[kernel(block = 4)]
    fn update(x: &[f32], out: &mut [f32]) {
        let t = thread::idx().x;
        if let Some(element) = out.get_mut(t) {
            *element = x[t];
            *element += 1.0;
        }
        let Some(element) = out.get_mut(t + 4) else { return };
        *element += 1.0;
    }
    let Tried { source, .. } = trial.launch([4, 6], |x, out| update(x, out).grid(1));
    assert_eq!(source.matches(" out_len)").count() + source.matches(" out_len ?").count(), 2, "{source}");
}
