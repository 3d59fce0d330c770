//! When a `shared::array` declaration runs again, it gives the same memory, unless that is still owned.

use crate::harness::assert_fails;
use std::mem;
use warpsmith::{Result, prelude::*};

#[device]
fn staged(values: &[u32]) -> Array1<u32> {
    let mut tile = shared::array::<u32>(4);
    tile[thread::idx().x] = values[thread::idx().x];
    block::sync();
    tile
}

/// Declares a shared array without writing it, so that its old contents tell a test which memory it got.
#[device]
fn cell() -> Array1<u32> {
    shared::array::<u32>(1)
}

#[device]
fn marked(mark: u32) -> Array1<u32> {
    let mut array = cell();
    array[0] = mark;
    array
}

#[device]
fn use_up(_array: Array1<u32>, leaves_early: bool) -> u32 {
    if leaves_early {
        return 1;
    }
    2
}

#[device]
fn renewed(mut array: Array1<u32>, renews: bool) -> Array1<u32> {
    if renews {
        array = local::array::<u32>(1);
    }
    array
}

#[kernel(block = 1)]
fn add_to_either(out: &mut [u32]) {
    let mut either = if out[0] == 0 { marked(1) } else { local::array::<u32>(1) };
    out[0] = either.atomic_add(0, 1);
}

#[test]
fn an_atomic_on_what_may_be_a_local_array_is_refused() -> Result<()> {
    let dev = Device::auto()?;
    assert_fails(add_to_either(&mut dev.zeros(1)?).grid(1).run(&dev), &["may be a local one", "shared_arrays.rs"]);
    Ok(())
}

#[kernel(block = 4)]
fn two_tiles(x: &[u32], y: &[u32], out: &mut [u32]) {
    let (a, b, t) = (staged(x), staged(y), thread::idx().x);
    out[t] = a[3 - t] + b[t];
}

#[kernel(block = 4)]
fn rotating_sums(rounds: usize, x: &[u32], out: &mut [u32]) {
    let (mut prev, t) = (staged(x), thread::idx().x);
    for _ in 0..rounds {
        let mut cur = shared::array::<u32>(4);
        cur[t] = prev[t] + prev[(t + 1) % 4];
        block::sync();
        prev = cur;
    }
    out[t] = prev[t];
}

#[kernel(block = 4)]
fn kept_by(#[specialize] is_by_thread: bool, keeps: bool, x: &[u32], y: &[u32], out: &mut [u32]) {
    let (first, t) = (staged(x), thread::idx().x);
    let kept =
        if keeps && (!is_by_thread || t == 0) { Some(first) } else { (use_up(first, true) == 0).then(|| cell()) };
    block::sync();
    let second = staged(y);
    out[t] = second[3 - t] + kept.map_or(0, |first| first[t]);
}

testkit::on_each_back_end! {
    fn two_calls_give_two_tiles(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(4)?;
        two_tiles(&dev.upload(&[1, 2, 3, 4])?, &dev.upload(&[10, 20, 30, 40])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [14, 23, 32, 41]);
        Ok(())
    }

    fn the_rounds_of_a_loop_take_turns_with_two_arrays(dev: &Device) -> Result<()> {
        let (x, mut out) = (dev.upload(&[1, 2, 3, 4])?, dev.zeros(4)?);
        rotating_sums(3, &x, &mut out).grid(2).cuda_source().map(|c| assert_eq!(c.matches("__shared__").count(), 3, "{c}"))?;
        rotating_sums(3, &x, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [20, 24, 20, 16]);
        Ok(())
    }

    fn ownership_may_depend_on_the_launch_but_not_on_the_thread(dev: &Device) -> Result<()> {
        let (x, y, mut out) = (dev.upload(&[1, 2, 3, 4])?, dev.upload(&[10, 20, 30, 40])?, dev.zeros(4)?);
        for (keeps, expected) in [(true, [41, 32, 23, 14]), (false, [40, 30, 20, 10])] {
            kept_by(false, keeps, &x, &y, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, expected);
        }
        let by_thread = kept_by(true, true, &x, &y, &mut out).grid(1).run(dev);
        assert_fails(by_thread, &["some threads may still own an earlier `tile`", "shared_arrays.rs:9"]);
        Ok(())
    }
}

#[kernel(block = 4)]
fn until_all_are_large(#[specialize] by_vote: bool, out: &mut [u32]) {
    let t = thread::idx().x;
    let mut tile = own_value(t as u32);
    if by_vote {
        while block::sync_any(tile[t] < 5) {
            tile = own_value(tile[3 - t] + 1);
        }
    } else {
        for _ in (t..20).step_by(4) {
            tile = own_value(tile[3 - t] + 1);
        }
    }
    out[t] = tile[t];
}

#[device]
fn own_value(value: u32) -> Array1<u32> {
    let mut tile = shared::array::<u32>(4);
    block::sync();
    tile[thread::idx().x] = value;
    block::sync();
    tile
}

testkit::on_each_back_end! {
    fn threads_agree_on_the_rounds_of_a_loop_with_a_barrier(dev: &Device) -> Result<()> {
        for by_vote in [true, false] {
            let mut out = dev.zeros(4)?;
            until_all_are_large(by_vote, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [8, 7, 6, 5]);
        }
        Ok(())
    }
}

gives! {
    fn a_dropped_array_is_given_out_again(out: &mut [u32]) = [7, 7], {
        let first = marked(7);
        out[0] = first[0];
        std::mem::drop(first);
        out[1] = cell()[0];
    }

    fn a_moved_iterator_or_closure_drops_its_array(out: &mut [u32]) = [1, 2, 2, 3, 3], {
        let first = marked(1);
        let items = (0..2).map(move |_| first[0]);
        for _ in items {}
        out[0] = cell()[0];
        let second = marked(2);
        let items = (0..2).map(move |_| second[0]);
        out[1] = items.count() as u32;
        out[2] = cell()[0];
        let third = marked(3);
        (out[3], out[4]) = (std::array::from_fn::<u32, 2, _>(move |_| third[0])[0], cell()[0]);
    }

    fn a_let_keeps_only_the_temporaries_that_it_borrows(out: &mut [u32]) = [2, 1, 3, 3, 4, 5, 6, 7], {
        let sum = &(marked(1)[0] + 1);
        out[1] = cell()[0];
        let (_, ref copy) = (&0, marked(3)[0]);
        out[3] = cell()[0];
        (out[0], out[2]) = (*sum, *copy);
        let Some(_) = marked(4).first().copied().filter(|_| out[0] == 0) else {
            out[4] = cell()[0];
            let (element, in_block) = (&marked(5)[0], { &marked(6)[0] });
            out[7] = marked(7)[0];
            (out[5], out[6]) = (*element, *in_block);
            return;
        };
    }

    fn a_let_keeps_a_temporary_that_a_branch_borrows(out: &mut [u32]) = [1, 3, 4], {
        let chosen = if out[0] == 0 { &marked(1) } else { &marked(2) };
        let matched = match out[0] {
            0 => &marked(3)[0],
            _ => &9,
        };
        out[2] = marked(4)[0];
        (out[0], out[1]) = (chosen[0], *matched);
    }

    fn a_reference_pattern_does_not_change_what_a_let_keeps(out: &mut [u32]) = [1, 1, 2, 5], {
        let ((_, _), &ref five) = ((marked(1), 0), &5);
        out[0] = cell()[0];
        _ = (cell(), marked(2));
        let &first = &cell()[0];
        (out[1], out[2], out[3]) = (first, cell()[0], *five);
    }

    fn a_temporary_in_an_index_lasts_to_the_end_of_its_statement(out: &mut [u32]) = [2, 1], {
        _ = (marked(1), marked(2));
        let mut counts = [0; 3];
        out[0] = (counts[cell()[0] as usize] += 1, cell()[0]).1;
        out[1] = counts[1];
    }

    fn an_element_is_read_before_its_array_is_given_out_again(out: &mut [u32]) = [21], {
        let read = || marked(1)[0];
        out[0] = read() + 10 * marked(2)[0];
    }

    fn a_method_of_a_reference_leaves_the_array_with_its_owner(out: &mut [u32]) = [1, 1, 2], {
        let first = marked(1);
        let borrowed = &first;
        #[allow(noop_method_call, suspicious_double_ref_op)]
        let same = borrowed.clone();
        out[0] = first.into_iter().take(1).sum();
        let second = marked(2);
        (out[1], out[2]) = (same[0], second[0]);
    }

    fn a_reference_into_one_array_sees_no_write_to_the_next(out: &mut [u32]) = [1, 2], {
        let first = marked(1);
        let element: &u32 = &first[0];
        let second = marked(2);
        (out[0], out[1]) = (*element, second[0]);
    }

    fn an_array_that_was_dropped_is_given_out_again(out: &mut [u32]) = [1, 2, 3, 4, 5, 6, 7], {
        marked(1);
        out[0] = cell()[0];
        let _ = marked(2);
        out[1] = cell()[0];
        {
            let _inner = marked(3);
        }
        out[2] = cell()[0];
        let moved = marked(4);
        use_up(moved, out[0] == 1);
        out[3] = cell()[0];
        let mut option = Some(marked(5));
        if option.is_some() {
            option = None;
        }
        out[4] = cell()[0] + u32::from(option.is_some());
        'early: {
            let _left = marked(6);
            if out[0] == 1 {
                break 'early;
            }
            out[0] = 0;
        }
        out[5] = cell()[0];
        if marked(7)[0] == 7 {
            out[6] = cell()[0];
        }
    }

    fn an_underscore_in_an_assignment_moves_no_field(out: &mut [u32]) = [2, 2, 7], {
        let (own, number);
        let holder = ((marked(1), 7), 0);
        marked(2);
        _ = holder.0;
        out[0] = cell()[0];
        (_, number) = holder.0;
        out[1] = cell()[0];
        (own, _) = holder.0;
        out[2] = number * own[0];
    }

    fn an_array_stays_owned_after_its_last_use(out: &mut [u32]) = [2, 2, 2, 2], {
        for slot in 0..out.len() {
            let first = marked(1);
            marked(2);
            match slot {
                0 => out[0] = cell()[0],
                1 => {
                    let _ = first;
                    out[1] = cell()[0];
                }
                2 => {
                    let _holder = move || first[0];
                    out[2] = cell()[0];
                }
                _ => match (first, 0) {
                    (_, 1) => {}
                    _ => out[3] = cell()[0],
                },
            }
        }
    }

    fn a_borrowed_temporary_is_owned_until_its_block_ends(out: &mut [u32]) = [1, 2, 3], {
        let whole = &marked(1);
        let part = &marked(2)[..1];
        let last = marked(3);
        (out[0], out[1], out[2]) = (whole[0], part[0], last[0]);
    }

    fn a_pattern_moves_only_what_it_binds(out: &mut [u32]) = [1, 2, 4], {
        let pair = (marked(1), marked(2));
        {
            let (_first, _) = pair;
        }
        out[0] = cell()[0];
        let held = (marked(3), marked(4));
        out[1] = pair.1[0];
        match Some(held.1) {
            Some(array) if array[0] == out[0] => out[2] = 0,
            Some(array) => out[2] = marked(5)[0] - 5 + array[0],
            None => {}
        }
    }

    fn an_option_that_is_none_has_dropped_its_array(out: &mut [u32]) = [1, 2, 3, 0], {
        let never = out[3] > 0;
        let first = never.then_some(marked(1));
        out[0] = cell()[0];
        let array = marked(2);
        let _second = never.then_some(move || array[0]);
        out[1] = cell()[0];
        let array = marked(3);
        let _third = Some(move || array[0]).filter(|_| never);
        (out[2], out[3]) = (cell()[0], first.map_or(0, |first| first[0]));
    }

    fn a_closure_in_an_option_keeps_its_array_while_that_is_some(out: &mut [u32]) = [1, 2], {
        let array = marked(1);
        let read = (out[0] == 0).then_some(move || array[0]);
        let second = marked(2);
        (out[0], out[1]) = (read.map_or(0, |read| read()), second[0]);
    }

    fn a_temporary_in_an_operand_is_owned_until_its_statement_ends(out: &mut [u32]) = [11, 2], {
        let ten = Some(10u32).unwrap();
        let (sum, second) = (marked(1)[0] + ten, marked(2));
        out[0] = sum;
        out[1] = second[0] + cell()[0] - 1;
        use_up(second, true);
        out[1] += cell()[0] - 1;
    }

    fn a_single_thread_may_keep_an_array_as_it_likes(out: &mut [u32]) = [1, 2], {
        let keeps = out.atomic_load(0) == 0;
        let kept = Some(marked(1)).filter(|_| keeps);
        let second = marked(2);
        (out[0], out[1]) = (kept.map_or(0, |first| first[0]), second[0]);
    }

    fn a_variable_that_copies_local_arrays_does_not_copy_a_shared_one(out: &mut [u32]) = [0, 7], {
        out[0] = renewed(local::array::<u32>(1), out[0] == 0)[0];
        renewed(marked(1), false)[0] = 7;
        out[1] = cell()[0];
    }

    fn an_atomic_on_a_chosen_array_does_not_mind_other_choices(out: &mut [u32]) = [11, 3], {
        let own = if out[0] == 0 { local::array::<u32>(3) } else { local::array::<u32>(2) };
        let mut chosen = if out[0] == 0 { marked(1) } else { marked(2) };
        chosen.atomic_add(0, 10);
        (out[0], out[1]) = (chosen[0], own.len() as u32);
    }

    fn a_replaced_array_is_free_once_it_is_dropped(out: &mut [u32]) = [1, 2], {
        let mut current = marked(1);
        mem::replace(&mut current, marked(2)).len();
        (out[0], out[1]) = (cell()[0], current[0]);
    }
}
