//! The Rust body of a function that has its own CUDA C is checked like device code. The C here never runs.

use crate::touching::{Item, touches};
use crate::{assert_report, marked};
use warpsmith::{Mem, Result, prelude::*};

fn plain_set(place: &mut u32) {
    *place = 0;
}

fn plain_read(values: &Mem<u32>) -> u32 {
    values[1]
}

#[repr(C, packed)]
struct Packed(u8, u32);

/// # Safety
///
/// The C touches no memory.
#[device(cuda = "return 0;")]
unsafe fn in_rust(way: u32, n: &mut [u32], e: &mut [Item]) -> u32 {
    match way {
        0 => n[1] = 0,
        1 => e[0].k += n[0],
        2 => (e[1].s[1], n[0]) = (e[0].s[2], 0),
        3 => e.iter_mut().for_each(|it| it.a = 0.0),
        4 => n.iter_mut().zip([0]).for_each(|(place, value)| *place = value),
        5 => plain_set(&mut n[0]),
        6 => return plain_read(n),
        7 => std::mem::swap(&mut n[0], &mut e[0].k),
        8 => assert_eq!(n.iter().sum::<u32>(), 0),
        // SAFETY: the pointer comes from a reference.
        9 => unsafe { (&raw mut n[1]).write(0) },
        _ => {
            let (mut packed, mut heap) = (Packed(0, 0), vec![String::new()]);
            packed.1 = e[1].k;
            heap[0] += "any Rust";
            return packed.1 + packed.0 as u32;
        }
    }
    0
}

touches! { |n, e|
    assignment: "| n1" { unsafe { in_rust(0, n, e) } }
    update_of_a_field: "n0 | e0.k" { unsafe { in_rust(1, n, e) } }
    destructuring_assignment: "e0.s2 | n0 e1.s1" { unsafe { in_rust(2, n, e) } }
    fields_of_items: "| e0.a e1.a" { unsafe { in_rust(3, n, e) } }
    zip_with_a_shorter: "| n0" { unsafe { in_rust(4, n, e) } }
    write_by_a_plain_function: "| n0" { unsafe { in_rust(5, n, e) } }
    read_by_a_plain_function: "n1" { unsafe { in_rust(6, n, e) } }
    swap: "| n0 e0.k" { unsafe { in_rust(7, n, e) } }
    read_in_a_macro: "n0 n1" { unsafe { in_rust(8, n, e) } }
    raw_pointer: "| n1" { unsafe { in_rust(9, n, e) } }
    other_rust: "e1.k" { unsafe { in_rust(10, n, e) } }
    device_code_after_it: "| n1" { let _unread = unsafe { in_rust(0, n, e) }; e.iter().count() as u32 }
}

/// # Safety
///
/// `i` must be in bounds.
#[device(cuda = "to[i] = adds ? to[i] + value : value;")]
unsafe fn put(to: &mut [u32], i: usize, value: u32, adds: bool) {
    if adds {
        to[i] += value;
    } else {
        to[i] = value; // store
    }
}

#[kernel(block = 64)]
fn staged(stride: usize, adds: bool, out: &mut [u32]) {
    let (mut tile, t) = (shared::array::<u32>(64), thread::idx().x);
    // SAFETY: the launches keep the index below 64.
    unsafe { put(&mut tile, t * stride, 0, adds) };
    block::sync();
    out[t] = tile[(63 - t) * stride];
}

#[test]
fn its_writes_race_and_initialize() -> Result<()> {
    let sim = Device::simulator();
    let run = |stride, adds| staged(stride, adds, &mut sim.zeros(64)?).grid(1).run(&sim);
    run(1, false)?;
    assert_report(run(0, false), &["data race on `tile[0]`", marked!("foreign.rs", "store")]);
    assert_report(run(1, true), &["uninitialized"]);
    Ok(())
}
