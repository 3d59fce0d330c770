//! References made by patterns, receivers and temporaries point to the same memory as in Rust, and live as long.

use warpsmith::prelude::*;

const INPUTS: [[u32; 3]; 3] = [[1, 2, 3], [0, 7, 1], [9, 1, 1]];

same_as_rust! {
    fn a_rest_pattern_borrows_the_array_itself(x: [u32; 3] = INPUTS) -> [u32; 3] {
        let mut v = [x[0], x[1], x[2]];
        let [_, tail @ ..] = &mut v;
        tail[0] = 50;
        if let [head @ .., 1] = &mut v {
            let [first, empty @ .., second] = head;
            *first += *second + empty.len() as u32;
        }
        v
    }

    fn a_rest_pattern_by_value_is_a_copy(x: [u32; 3] = INPUTS) -> [u32; 3] {
        let mut rows = [x, [4, 5, 6]];
        let [[_, mut tail @ ..], others @ ..] = rows;
        (tail[0], rows[0][2], rows[1][0]) = (50, 60, 70);
        [rows[0][1], tail[1], others[0][0]]
    }

    fn a_ref_binding_outlives_the_round_that_made_it(x: [u32; 3] = INPUTS) -> [u32; 3] {
        let mut rows = [x, [4, 5, 6], [7, 8, 9]];
        rows[1][0] += x[0];
        let (mut before, mut sums) = (&rows[2], [0; 3]);
        for i in 0..3 {
            match rows[i] {
                ref row => {
                    sums[i] = 10 * before[0] + row[0];
                    before = row;
                }
            }
        }
        sums
    }

    fn a_ref_into_a_temporary_is_not_one_into_its_source(x: [u32; 3] = INPUTS) -> u32 {
        let mut v = x;
        let (ref copy, _) = (v, 0);
        v[0] += 10;
        copy[0] * 100 + v[0]
    }

    fn a_borrowed_literal_outlives_its_loop(x: [u32; 3] = INPUTS) -> u32 {
        let (mut row, mut total) = (&x, 0);
        for &v in &x {
            let next = if v % 2 == 0 { &[10u32, 20, 30] } else { &[40u32, 50, 60] };
            total += row[1];
            row = next;
        }
        total + row[2]
    }

    fn a_borrowed_temporary_outlives_its_branch(x: [u32; 3] = INPUTS) -> u32 {
        let pair = if x[0] > 0 { &mut [x[1], 5] } else { &mut [6, x[2]] };
        pair[x[1] as usize % 2] += 100;
        pair[0] + 2 * pair[1]
    }

    fn a_pattern_keeps_a_borrowed_temporary_alive(x: [u32; 3] = INPUTS) -> u32 {
        let row = &x;
        let [head @ .., (2, _)] = &mut [(x[0], *row), (row[1], x)] else { return 77 };
        head[0].0 += 10;
        head[0].0
    }

    fn a_none_may_name_a_slice(x: [u32; 3] = INPUTS) -> u32 {
        None::<&[u32]>.unwrap_or(&x[1..])[0]
    }

    fn a_receiver_by_value_is_read_before_the_closure_runs(x: [u32; 3] = INPUTS) -> [u32; 3] {
        let mut v = x;
        let mapped = v.map(|e| {
            v[2] += e;
            e
        });
        let mut long = [x[0]; 40];
        let long_mapped = long.map(|e| {
            long[39] += e;
            e
        });
        let mut option = Some(v);
        let kept = option.filter(|_| {
            option = None;
            true
        });
        [mapped[2], long_mapped[39], kept.map_or(0, |v| v[2]) + u32::from(option.is_some())]
    }

    fn a_guard_is_tried_for_each_inner_alternative(x: [u32; 3] = INPUTS) -> u32 {
        let mut tries = 0;
        let found = match ((x[0], x[1]), Some((x[1], x[2]))) {
            ((a, _) | (_, a), Some((b, _) | (_, b))) if { tries += 1; a + b == 8 || a + b == 5 } => 10 * a + b,
            _ => 0,
        };
        100 * found + tries
    }

    fn a_none_compares_without_its_payload(x: [u32; 3] = INPUTS) -> [bool; 2] {
        let (mut long, other) = ([x[1]; 40], [2; 40]);
        let chosen = if x[0] > 0 { Some(&long) } else { None };
        let is_equal = chosen == Some(&other);
        let lent = if x[0] > 0 { Some(&mut long) } else { None };
        [is_equal, matches!(lent, Some([2, ..]))]
    }

    fn a_search_that_can_find_nothing_still_has_a_type(x: [u32; 3] = INPUTS) -> u32 {
        let mut best = x.into_iter().filter(|_| size_of::<u32>() == 0).max();
        if x[0] > 0 {
            best = Some(x[1]);
        }
        best.map_or(77, |best| best + 1)
    }
}

#[device]
fn take_first(rest: &mut &[u32]) -> u32 {
    let first = rest[0];
    *rest = &rest[1..];
    first
}

gives! {
    fn an_array_of_arrays_gives_its_own_indices(out: &mut [usize]) = [6, 7], {
        let mut grid = [[1, 0], [2, 3]];
        grid[grid[0][0]][grid[0][1]] += 4;
        grid[grid[0][0]][grid[0][0]] = 7;
        out.copy_from_slice(&grid[1]);
    }

    fn a_helper_moves_a_slice_that_it_borrows(out: &mut [u32]) = [1, 2, 3, 0], {
        let numbers = [1, 2, 3];
        let (mut rest, mut count) = (&numbers[..], 0);
        while !rest.is_empty() {
            out[count] = take_first(&mut rest);
            count += 1;
        }
    }

    fn a_rest_pattern_writes_to_shared_memory(out: &mut [u32]) = [1, 50, 3], {
        let mut rows = shared::array::<[u32; 3]>(1);
        rows[0] = [1, 2, 3];
        let [_, tail @ ..] = &mut rows[out[0] as usize];
        tail[0] = 50;
        out.copy_from_slice(&rows[0]);
    }
}

same_as_rust! {
    fn a_variable_does_not_change_the_length_that_an_iterator_has(x: [u32; 3] = INPUTS) -> [u32; 4] {
        let mut v = [1, 2, 3, 4];
        let mut both = match &mut v[..x[2] as usize] { part => (part.len(), part.iter_mut()) };
        both.0 += 20;
        for element in both.1 {
            *element = both.0 as u32;
        }
        v
    }

    fn a_variable_does_not_move_a_reference_beside_it(x: [u32; 3] = INPUTS) -> [u32; 2] {
        let rows = [[1u32, 2], [3, 4], [5, 6], [7, 8]];
        let mut both = match &rows[..x[2] as usize] { part => (&part[part.len() - 1], part.len()) };
        both.1 += 1;
        [both.0[0], both.1 as u32]
    }

    fn a_variable_does_not_change_the_array_that_a_closure_has(x: [u32; 3] = INPUTS) -> [u32; 3] {
        let with_reader = |row: [u32; 2]| (move |i: usize| row[i], row);
        let mut both = with_reader([x[0], x[1]]);
        both.1[0] = 90;
        let mut twice = match [x[1], x[2]] { row => (row, row) };
        twice.1[0] = 80;
        [(both.0)(0), both.1[0], twice.0[0] + twice.1[0]]
    }

    fn a_none_without_a_payload_leaves_the_other_parts_in_place(x: [u32; 3] = INPUTS) -> [usize; 2] {
        let (long, short) = (&x[..x[2] as usize], &x[..x[0] as usize % 2]);
        let first = (Some(long), short);
        let second = ((x[0] > 99).then(|| -> &[u32] { panic!() }), long);
        let mut chosen = &first;
        if x[1] > 1 {
            chosen = &second;
        }
        [short.len(), chosen.1.len()]
    }
}

same_as_rust! {
    fn a_variable_does_not_change_a_temporary_that_is_borrowed(x: [u32; 3] = INPUTS) -> [u32; 2] {
        let kept;
        let mut copy = match &[1u32, 2] { row => { kept = row; *row } };
        copy[x[0] as usize % 2] = 50;
        [kept[0] + kept[1], copy[0] + copy[1]]
    }
}
