//! What the macros add must not keep a program from compiling that the first release took.

#![forbid(unreachable_patterns, unreachable_code)]

use std::ops::Add;
use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Wrapped<T> {
    value: T,
}

#[device]
impl<T: Scalar> Add for Wrapped<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        let sum: Self::Output = Wrapped { value: self.value + other.value };
        sum
    }
}

#[kernel(block = 1)]
fn with_a_lifetime<'a>(x: &'a [i32], out: &'a mut [i32]) {
    for &value in x {
        out[0] = (Wrapped { value } + Wrapped { value: out[0] }).value;
    }
}

#[test]
fn a_kernel_names_a_lifetime_and_an_operator_its_output() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(1)?;
    with_a_lifetime(&dev.upload(&[3, 4])?, &mut out).grid(1).run(&dev)?;
    assert_eq!(out.to_vec()?, [7]);
    Ok(())
}

type Numbers<'a> = &'a [i32];
type Items<'a> = std::slice::Iter<'a, i32>;

const SIZES: [usize; 3] = [1, 2, 3];
const TABLE: &[i32] = &[7, 8];

#[device]
fn total(numbers: &[i32; 4]) -> i32 {
    let items: std::slice::Iter<i32> = numbers.iter();
    items.sum()
}

#[device]
fn row_of(grid: &mut Array2<i32>, row: usize) -> &mut [i32] {
    grid.row_mut(row)
}

#[device]
fn element_of(numbers: &mut [i32; 2], at: usize) -> Option<&mut i32> {
    numbers.get_mut(at)
}

type Table = &'static [i32];
type Slice<'a, T> = &'a [T];

#[device]
#[allow(deprecated, reason = "no kernel memory is passed")]
fn firsts<T: Scalar>(numbers: Numbers<'_>, generic: Slice<'_, T>, table: Option<Table>) -> i32 {
    numbers[0] + generic[0].to_i32() + table.map_or(0, |table| table[0])
}

#[device]
fn second(options: &[Option<i32>; 2]) -> Option<i32> {
    Some(options[1]? + 1)
}

gives! {
    fn a_bare_none_is_a_receiver(out: &mut [i32]) = [3], {
        out[0] = None.unwrap_or(3);
    }

    fn a_suffix_follows_an_element(out: &mut [i32]) = [300, 7, 5], {
        out[0] = 300;
        let byte: u8 = out[0].try_into().unwrap_or(7);
        (out[1], out[2]) = (byte.into(), second(&[None, Some(4)]).unwrap());
    }

    fn an_alias_of_a_slice_takes_plain_arrays_and_constants(out: &mut [i32]) = [9, 14, 2], {
        let pair = [out[0] + 1, 2];
        let numbers: Numbers<'_> = &pair;
        (out[0], out[1], out[2]) = (firsts(&pair, &pair, Some(TABLE)), firsts(TABLE, TABLE, None), numbers[1]);
    }

    fn a_pattern_leaves_the_rest_of_a_tuple_borrowed_or_moved(out: &mut [i32]) = [10, 6], {
        let (five, mut sum) = (out[0] + 5, 0);
        let mut parts = (&five, (0, Some(&five)), &mut sum);
        let lent = &mut parts.1.0;
        let (_, _, moved) = parts;
        let (&first, ..) = parts;
        match parts {
            (&0, _, _) => *lent = -1,
            (_, (_, Some(&second)), _) => *lent = first + second,
            _ => {}
        }
        if let (&5, _, _) = parts {
            *moved = *lent - 4;
        }
        (out[0], out[1]) = (parts.1.0, sum);
    }

    fn a_result_borrows_through_a_parameter(out: &mut [i32]) = [5, 6], {
        let (mut grid, mut pair) = (local::array::<i32>([2, 2]), [0; 2]);
        row_of(&mut grid, 1)[0] = 5;
        *element_of(&mut pair, 1).unwrap() = 6;
        (out[0], out[1]) = (grid[[1, 0]], pair[1]);
    }
    fn constants_call_the_const_methods_of_arrays(out: &mut [i32]) = [3, 3, 1], {
        const REVERSED: [i32; 3] = {
            let mut numbers = [1, 2, 3];
            numbers.swap(0, 2);
            numbers
        };
        const TAIL: &[i32] = [1, 2, 3].split_at(2).1;
        let mut copy = [0; 3];
        copy.copy_from_slice(&REVERSED);
        (out[0], out[1], out[2]) = (copy[0], TAIL[0], copy[2]);
    }

    fn an_operand_starts_with_a_branch(out: &mut [i32]) = [1, 2, 11, 2], {
        let numbers = [out[0], 3, 4, 5];
        out[0] = (match numbers[1] { 3 => true, _ => false } && total(&numbers) > 0) as i32;
        out[1] = numbers[..].iter().map(|&v| if v > 3 { 1u8 } else { 0 } as i32).sum();
        let plus_one = |v: i32| if v > 0 { return total(&numbers) } else { 10 } + 1;
        out[2] = plus_one(-numbers[1]);
        out[3] = local::array::<i32>(SIZES[1..][0]).len() as i32;
    }

    fn the_methods_of_a_plain_array_give_rusts_own_types(out: &mut [i32]) = [10, 10, 6, 1, 8], {
        let numbers = [out[0] + 1, 2, 3, 4];
        let items: Items<'_> = numbers.iter();
        let pairs: std::slice::Chunks<'_, i32> = numbers.chunks(2);
        let table: Numbers<'_> = TABLE;
        let chosen = if out[0] == 0 { numbers.split_at(2).0 } else { TABLE };
        (out[0], out[1], out[2]) = (total(&numbers), items.sum(), pairs.map(|pair| pair[1]).sum());
        (out[3], out[4]) = (chosen[0], table[1]);
    }
}
