//! A local array is a value with one owner, wherever it moves.

use std::mem;
use warpsmith::{Result, prelude::*};

#[device]
fn counting(#[specialize] len: usize, first: u32) -> Array1<u32> {
    let mut numbers = local::array::<u32>(len);
    for (position, number) in numbers.iter_mut().enumerate() {
        *number += first + position as u32;
    }
    numbers
}

#[device]
fn trade(a: &mut Array1<u32>, b: &mut Array1<u32>) {
    mem::swap(a, b);
}

#[device]
fn renew(array: &mut Array1<u32>, first: u32) -> Array1<u32> {
    mem::replace(array, counting(100, first))
}

#[device]
fn larger_first(a: Array1<u32>, b: Array1<u32>) -> (Array1<u32>, Array1<u32>) {
    if a[0] >= b[0] { (a, b) } else { (b, a) }
}

#[kernel(block = 1)]
fn running_sums(#[specialize] len: usize, x: &[u32], out: &mut [u32]) {
    let mut prev = local::array::<u32>(len);
    for &v in x {
        let mut cur = local::array::<u32>(len);
        for j in 0..len {
            cur[j] += prev[len - 1 - j] + v;
        }
        prev = cur;
    }
    (out[0], out[1]) = (prev[0], prev[len - 1]);
}

#[kernel(block = 1)]
fn index_kept_in_an_array(x: &[u32], out: &mut [u32]) {
    let mut prev = local::array::<usize>(100);
    for &v in x {
        let mut cur = local::array::<usize>(100);
        let kept = [0, 1];
        prev[0] = 1 << 20;
        cur[0] += v as usize;
        out[kept[cur[0] % 2]] += cur[0] as u32;
        prev = cur;
    }
}

testkit::on_each_back_end! {
    fn the_last_round_keeps_its_array(dev: &Device) -> Result<()> {
        for len in [4, 300] {
            let mut out = dev.zeros(2)?;
            running_sums(len, &dev.upload(&[1, 2, 3])?, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [6, 6]);
        }
        Ok(())
    }

    fn a_write_to_the_old_array_leaves_the_new_one_alone(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        index_kept_in_an_array(&dev.upload(&[1, 2, 3])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [2, 4]);
        Ok(())
    }
}

#[test]
fn a_small_array_that_is_assigned_needs_no_pointer() -> Result<()> {
    let dev = Device::simulator();
    let source = running_sums(4, &dev.upload(&[1, 2, 3])?, &mut dev.zeros(2)?).grid(1).cuda_source()?;
    assert!(source.contains("unsigned prev[4]") && !source.contains("unsigned* prev"), "{source}");
    Ok(())
}

gives! {
    fn each_call_returns_an_array_of_its_own(out: &mut [u32]) = [11, 21, 3], {
        let (a, b) = (counting(2, 10), counting(3, 20));
        (out[0], out[1], out[2]) = (a[1], b[1], b.len() as u32);
    }

    fn three_rounds_are_owned_at_once(out: &mut [u32]) = [4, 3, 2, 9], {
        let (mut newest, mut older, mut oldest) = (counting(100, 0), counting(100, 0), counting(2, 0));
        for round in 0..out.len() as u32 + 1 {
            let new = counting(100, round);
            out[3] = newest[0] + older[0] + new[0];
            (oldest, older, newest) = (older, newest, new);
        }
        (out[0], out[1], out[2]) = (newest[0], older[0], oldest[0]);
    }

    fn an_array_is_kept_only_in_some_rounds(out: &mut [u32]) = [5, 104], {
        let mut best: Option<Array1<u32>> = None;
        for round in 0..out.len() as u32 * 4 {
            let candidate = counting(100, round);
            if round % 3 == 2 {
                best = Some(candidate);
            } else if round == 3 {
                best = None;
            }
        }
        if let Some(best) = best {
            (out[0], out[1]) = (best[0], best[99]);
        }
    }

    fn a_borrow_of_an_earlier_round_stays_valid(out: &mut [u32]) = [0, 11, 12], {
        let mut kept = counting(100, 0);
        for round in 1..out.len() {
            if round == 1 {
                kept = counting(100, 10);
            }
            let tail = &kept[round..];
            let next = counting(100, 50);
            out[round] = tail[0] + next[0] - 50;
        }
    }

    fn helpers_swap_and_replace_what_they_borrow(out: &mut [u32]) = [3, 2, 10, 31, 32], {
        let (mut a, mut b) = (counting(2, 10), counting(3, 20));
        trade(&mut a, &mut b);
        (out[0], out[1]) = (a.len() as u32, b.len() as u32);
        for round in 0..out.len() as u32 - 2 {
            let old = renew(&mut b, 30 + round);
            out[2 + usize::from(round > 0)] = old[0];
        }
        out[4] = b[0];
    }

    fn small_arrays_are_swapped_and_moved_out(out: &mut [u32]) = [20, 7, 10], {
        let (mut a, mut b) = (counting(2, 10), counting(2, 20));
        trade(&mut a, &mut b);
        let old = b;
        b = counting(2, 7);
        (out[0], out[1], out[2]) = (a[0], b[0], old[0]);
    }

    fn a_branch_or_a_call_chooses_an_array(out: &mut [u32]) = [20, 10, 3], {
        let small = if out[0] == 0 { counting(2, 10) } else { counting(5, 30) };
        let (first, second) = larger_first(small, counting(3, 20));
        (out[0], out[1], out[2]) = (first[0], second[0], first.len() as u32);
    }

    fn a_loop_and_a_fold_give_arrays(out: &mut [u32]) = [2, 106], {
        let mut round = out[0];
        let found = loop {
            let numbers = counting(100, round);
            if round == 2 {
                break numbers;
            }
            round += 1;
        };
        let folded = (1..4).fold(counting(100, 1), |old, step| {
            let mut new = local::array::<u32>(100);
            new[0] = old[0] + step;
            new[1] = old[0].max(old[1]) + 50 * u32::from(step > 1);
            new
        });
        (out[0], out[1]) = (found[0], folded[1] + folded[0] - 3);
    }

    fn a_closure_takes_an_array_along(out: &mut [u32]) = [10, 20], {
        let mut numbers = counting(2, 10);
        let give_back = || numbers;
        numbers = counting(2, 20);
        (out[0], out[1]) = (give_back()[0], numbers[0]);
    }

    fn a_variable_whose_length_turns_out_to_vary_is_not_copied(out: &mut [u32]) = [3, 21], {
        let mut source = counting(2, 10);
        if out[0] == 0 {
            source = counting(3, 20);
        }
        let mut kept = source;
        if out[0] == 1 {
            kept = counting(2, 30);
        }
        (out[0], out[1]) = (kept.len() as u32, kept[1]);
    }

    fn a_variable_gets_its_array_late(out: &mut [u32]) = [12], {
        let mut late;
        let mut round = out[0];
        loop {
            late = counting(100, 10 + round);
            round += 1;
            if round == 3 {
                break;
            }
        }
        out[0] = late[0];
    }
}
