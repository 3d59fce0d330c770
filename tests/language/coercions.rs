//! Deref coercions. Where Rust takes references off a value, a later `*` copies what the remaining reference points to.

use warpsmith::prelude::*;

type Cell<'a> = &'a u32;

#[device]
fn read(cell: &u32) -> u32 {
    *cell
}

#[device]
fn read_parts((first, second): (Cell, Option<&u32>)) -> (u32, u32) {
    (*first, if let Some(&second) = second { second } else { 0 })
}

#[device]
fn with_first_set(row: &[u32; 3], first: u32) -> [u32; 3] {
    let mut copy = *row;
    copy[0] = first;
    copy
}

#[device]
fn replaced(cell: &mut u32, new: u32) -> u32 {
    let old = *cell;
    *cell = new;
    old
}

#[device]
fn either<'a>(first: &'a &mut u32, second: &'a &mut u32) -> &'a u32 {
    if **first > 1 {
        return first;
    }
    second
}

const INPUTS: [[u32; 3]; 3] = [[1, 2, 3], [0, 7, 1], [9, 1, 1]];

gives! {
    fn an_argument_loses_its_outer_references(out: &mut [u32]) = [1, 5, 5, 6, 7, 9, 2], {
        let mut x = out[0] + 1;
        let mut p = &mut x;
        let before = read(&p);
        *p = 5;
        let parts = read_parts((&p, Some(&&p)));
        *p = 6;
        let old = replaced(&mut p, 7);
        let row = &mut [out[1] + 2, 3, 4];
        let changed = with_first_set(&row, 9);
        out.copy_from_slice(&[before, parts.0, parts.1, old, *p, changed[0], row[0]]);
    }

    fn a_result_loses_its_outer_references(out: &mut [u32]) = [2, 1], {
        let (mut x, mut y) = (out[0] + 1, out[1] + 2);
        let (p, q) = (&mut x, &mut y);
        let chosen = [*either(&p, &q), *either(&p, &p)];
        let first = *either(&q, &p);
        (*p, *q) = (50, 60);
        (out[0], out[1]) = (first, chosen[1]);
    }
}

same_as_rust! {
    fn a_declared_type_takes_references_off(x: [u32; 3] = INPUTS) -> [u32; 5] {
        let mut v = x[0];
        let p = &mut v;
        let plain: &u32 = &p;
        let (part, _): (&u32, _) = (&&p, 1u8);
        let (late, _other): (&u32, u8);
        late = &p;
        let kept: &&mut u32 = &p;
        let blank: &_ = &p;
        let (plain, part, late, kept, blank) = (*plain, *part, *late, **kept, **blank);
        *p = 50;
        [plain, part, late, kept, blank + v]
    }

    fn a_closure_coerces_its_arguments_and_its_result(x: [u32; 3] = INPUTS) -> [u32; 3] {
        let mut v = x[0];
        let p = &mut v;
        let get = |cell: &u32| *cell;
        let lend = || -> &u32 { &p };
        let (got, lent) = (get(&p), *lend());
        *p = 50;
        [got, lent, v]
    }

    fn branches_and_assignments_coerce_to_each_other(x: [u32; 3] = INPUTS) -> [u32; 6] {
        let (row, other) = (&x, [4, 5, 6]);
        let mut first = *(if x[0] > 0 { &row } else { &other });
        let mut second = *(if x[0] > 0 { &other } else { &row });
        let mut assigned = &other;
        if x[1] > 1 {
            assigned = &row;
        }
        let mut third = *assigned;
        (first[0], second[0], third[0]) = (10, 20, 30);
        [first[0] + first[1], second[0] + second[1], third[0] + third[1], row[0], other[0], assigned[0]]
    }
}

#[device]
fn only_if(cell: &u32, wanted: bool) -> Option<&u32> {
    wanted.then(|| cell)
}

#[device]
fn exchange(first: &mut u32, second: &mut u32) {
    std::mem::swap(first, second);
}

gives! {
    fn a_none_is_not_read_where_it_is_coerced(out: &mut [u32]) = [9, 5, 9, 5], {
        for i in 0..2 {
            let (mut cell, mut other) = (out[i] + 5, out[i] + 5);
            let mut found: Option<&u32> = None;
            if out[i] == 0 {
                found = only_if(&mut cell, i == 1);
            }
            let lent = &mut other;
            let declared: Option<&u32> = (i == 1).then(|| -> &u32 { lent });
            (out[i], out[i + 2]) = (found.map_or(9, |it| *it), declared.map_or(9, |it| *it));
        }
    }

    fn a_swap_reaches_the_numbers_behind_coerced_references(out: &mut [u32]) = [50, 1], {
        let (mut first, mut second) = (out[0] + 1, 50);
        let (mut to_first, mut to_second) = (&mut first, &mut second);
        exchange(&mut to_first, &mut to_second);
        (out[0], out[1]) = (first, second);
    }
}

type Numbers = [u32];

same_as_rust! {
    fn an_array_becomes_a_slice_behind_an_alias(x: [u32; 3] = INPUTS) -> [usize; 2] {
        let short = [x[0]];
        let mut chosen: &Numbers = &x;
        let before = chosen.len();
        if x[0] > 0 {
            chosen = &short;
        }
        [before, chosen.len()]
    }
}

same_as_rust! {
    fn the_greater_of_two_references_is_a_reference(x: [u32; 3] = INPUTS) -> u32 {
        x.iter().reduce(|a, b| a.max(b)).map_or(0, |greatest| *greatest)
    }
}
