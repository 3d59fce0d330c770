//! References, sub-slices and the methods of slices.

use std::mem;

same_as_rust! {
    fn a_reference_is_chosen_at_run_time(n: i32 = [0, 1]) -> [i32; 3] {
        let (mut a, mut b, mut list) = (1, 2, [10, 20]);
        let mut target = if n == 0 { &mut a } else { &mut b };
        *target += 5;
        target = &mut list[n as usize];
        *target += 7;
        let mut seen = &a;
        let first = seen;
        seen = &b;
        [*first, *seen, list[0] * 100 + list[1]]
    }

    fn a_reference_keeps_its_place(n: usize = [0, 1]) -> [i32; 3] {
        let (mut list, mut i) = ([0; 3], n);
        let target = &mut list[i];
        i += 1;
        *target = 5;
        list[i] += 1;
        list
    }

    fn sub_slices_of_every_kind(n: usize = [0, 2, 5]) -> [usize; 5] {
        let list = [10, 20, 30, 40, 50, 60];
        let mut rest: &[usize] = &list;
        let mut rounds = 0;
        while rest.len() > n {
            rounds += rest[0];
            rest = &rest[1..];
        }
        let (left, right) = list[..=n].split_at(n / 2);
        [rounds, list[n..][0], list[..n].len(), left.len() * 10 + right.len(), list[1..5][1..][..2][1]]
    }

    fn slices_are_written(n: usize = [0, 3]) -> [u8; 6] {
        let mut list = [1, 2, 3, 4, 5, 6];
        list[..n].fill(9);
        list.swap(n, 5);
        let (left, right) = list[..].split_at_mut(4);
        right.copy_from_slice(&left[2..]);
        left[left.len() - 1] += left[0];
        left[..2].reverse();
        if let Some(element) = left.get_mut(n + 1) { *element = 0; }
        list
    }

    fn arrays_become_slices(n: usize = [0, 1]) -> [u8; 3] {
        let (short, mut long) = ([1], [2, 3, 4]);
        let literal: &[u8] = &[5, 6, 7, 8];
        let chosen: &[u8] = if n == 0 { &short } else { &long };
        let last = chosen[chosen.len() - 1];
        long.copy_from_slice(&literal[n..n + 3]);
        *long[1..].first_mut().expect("there are two") += last;
        *long[..].last_mut().unwrap() += 1;
        long
    }

    fn get_does_not_fault(n: usize = [0, 2, 3, usize::MAX]) -> [i32; 3] {
        let list = [4, 5, 6];
        let head = &list[..n.min(3)];
        [list.get(n).copied().unwrap_or(-1), *head.first().unwrap_or(&-2), if let Some(&last) = head.last() { last } else { -3 }]
    }

    fn values_and_views_are_swapped(n: usize = [0, 1, 2]) -> [i32; 4] {
        let (mut a, mut b, mut x) = ([1, 2], [3, 4], 7);
        let (mut from, mut to) = (&mut a[..], &mut b[..]);
        for _ in 0..n {
            to[0] = from[0] * 10 + from[1];
            mem::swap(&mut from, &mut to);
        }
        let old = mem::replace(&mut x, from[0]);
        mem::swap(&mut a, &mut b);
        [a[0], b[0], x, core::cmp::max(old, x)]
    }

    fn a_block_copies_an_array(n: i32 = [5]) -> [i32; 2] {
        let mut list = [1, 2];
        let before = &{ list };
        list[0] = n;
        [before[0], list[0]]
    }

    fn arrays_are_values(n: usize = [0, 1]) -> [[i32; 2]; 2] {
        let mut grid = [[1, 2], [3, 4]];
        let (before, row) = (grid, grid[n]);
        grid[n][0] = 9;
        grid[1 - n] = [grid[1 - n][1], grid[1 - n][0] + row[0]];
        let mut pairs = [(0u8, Some(1.5f64)); 2];
        pairs[n] = (3, None);
        grid[0][1] += before[n][0] + pairs[0].0 as i32 + pairs[1].1.is_some() as i32 + (before == grid) as i32;
        grid
    }
}

same_as_rust! {
    fn split_first_walks_a_slice(n: usize = [0, 1, 4]) -> [u32; 2] {
        let numbers = [3, 1, 4, n as u32];
        let (mut rest, mut total) = (&numbers[..n], 0);
        while let Some((&first, others)) = rest.split_first() {
            (total, rest) = (total * 10 + first, others);
        }
        [total, numbers.split_first().map_or(0, |(first, others)| first + others[2])]
    }
}

gives! {
    fn split_first_mut_lends_both_parts(out: &mut [u32]) = [5, 6, 9], {
        let (mut plain, mut own) = ([1, 2], warpsmith::local::array::<u32>(1));
        let (first, others) = plain.split_first_mut().unwrap();
        (*first, others[0]) = (others[0], 3);
        *own.split_first_mut().unwrap().0 = 6;
        let (mut rest, values) = (&mut out[..], [plain[0] + plain[1], own[0], 9]);
        while let Some((first, others)) = rest.split_first_mut() {
            *first = values[2 - others.len()];
            rest = others;
        }
    }

    fn split_first_borrows_a_local_or_shared_array(out: &mut [u32]) = [7, 2, 7], {
        let mut tile = warpsmith::shared::array::<u32>(3);
        tile.fill(7);
        let (first, others) = tile.split_first().unwrap();
        (out[0], out[1], out[2]) = (*first, others.len() as u32, tile[2]);
    }
}
