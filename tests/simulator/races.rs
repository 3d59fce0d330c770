//! Which accesses race, and what the report on a race says.

use crate::{assert_report, marked};
use warpsmith::{Result, Simulator, prelude::*};

#[kernel]
fn neighbour(out: &mut [u32]) {
    let (mut tile, t) = (shared::array::<u32>([2, 40]), thread::idx());
    tile[[t.y, t.x]] = 1; // write
    if t.y == 1 && t.x == 39 {
        out[0] = tile[[0, 3]]; // read
    }
}

#[test]
fn a_report_has_the_element_both_threads_both_lines_and_the_cure() -> Result<()> {
    let sim = Device::simulator();
    let parts = [
        "data race on `tile[[0, 3]]` in shared memory",
        "thread (3, 0, 0) of block (0, 0, 0) writes it at",
        "thread (39, 1, 0) of block (0, 0, 0) reads it at",
        marked!("races.rs", "write"),
        marked!("races.rs", "read"),
        "`block::sync()` between the two",
    ];
    assert_report(neighbour(&mut sim.zeros(1)?).grid(1).block((40, 2)).run(&sim), &parts);
    let unchecked = Simulator::new().checkers(false).build()?;
    neighbour(&mut unchecked.zeros(1)?).grid(1).block((40, 2)).run(&unchecked)
}

#[kernel]
fn increment(at: usize, data: &mut [u64]) {
    data[at] += 1;
}

#[test]
fn launches_are_ordered_and_blocks_are_not() -> Result<()> {
    let sim = Device::simulator();
    let mut data = sim.zeros(5000)?;
    increment(4321, &mut data).grid(1).block(1).launch(&sim)?;
    increment(4321, &mut data).grid(1).block(1).run(&sim)?;
    assert_eq!(data.to_vec()?[4321], 2);
    let parts =
        ["data race on `data[4321]` in global memory", "of block (0, 1, 0) updates", "two launches", "atomic_add"];
    assert_report(increment(4321, &mut data).grid((1, 2)).block(1).run(&sim), &parts);
    Ok(())
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Particle {
    alive: u8,
    position: [f64; 2],
    mass: f32,
}

#[device]
impl Particle {
    fn weight(&self) -> f32 {
        self.mass * 10.0
    }
}

#[kernel]
fn fields(p: &mut [Particle], which: &mut [usize], out: &mut [f64]) {
    match thread::idx().x {
        0 => p[1].alive = 1,
        1 => p[1].position[0] += 2.0,
        2 => out[0] = p[1].position[which[0]],
        3 => out[1] = (p[1].weight() + p[1].mass.abs()) as f64,
        _ => {
            let whole = p[1];
            out[2] = whole.mass as f64;
        }
    }
}

#[test]
fn different_fields_of_one_element_do_not_race() -> Result<()> {
    let sim = Device::simulator();
    let run = |which, threads| {
        fields(&mut sim.zeros(2)?, &mut sim.upload(&[which])?, &mut sim.zeros(3)?).grid(1).block(threads).run(&sim)
    };
    run(1, 4)?;
    assert_report(run(0, 4), &["data race on `p[1].position[0]`"]);
    assert_report(run(1, 5), &["data race on `p[1].alive`", "thread (4, 0, 0) of block (0, 0, 0) reads"]);
    Ok(())
}

/// Thread 0 writes `s[written]`, and thread 1 accesses some or all of `s[2..6]` by the method that `way` picks.
#[kernel]
fn through_methods(s: &mut [u32], written: usize, way: u32, out: &mut [u32]) {
    if thread::idx().x == 0 {
        s[written] = 1;
        return;
    }
    match way {
        0 => s[2..6].fill(7),
        1 => s.swap(2, 5),
        2 => s[2..6].reverse(),
        3 => out.copy_from_slice(&s[2..6]),
        4 => s[2..6].copy_from_slice(out),
        5 => out.store(0, s.load::<4>(2)),
        6 => s.store(2, [1, 2, 3, 4]),
        7 => {
            for (&value, slot) in s[2..].iter().zip(out.iter_mut()) {
                *slot = value;
            }
        }
        8 => {
            for value in s[2..6].iter_mut() {
                *value += 1;
            }
        }
        _ => out[0] = s.atomic_load(5),
    }
}

#[test]
fn slice_methods_touch_just_their_elements() -> Result<()> {
    let sim = Device::simulator();
    for way in 0..10 {
        let run =
            |written| through_methods(&mut sim.zeros(8)?, written, way, &mut sim.zeros(4)?).grid(1).block(2).run(&sim);
        run(1)?;
        run(6)?;
        assert_report(run(5), &["data race on `s[5]`", "races.rs:"]);
    }
    Ok(())
}

#[kernel]
fn wait_on_plain_memory(flag: &mut [u32]) {
    if thread::global_idx().x == 0 {
        while flag[0] == 0 {}
    } else {
        flag.atomic_store(0, 1);
    }
}

#[test]
fn a_spin_on_plain_memory_is_a_race_and_no_hang() -> Result<()> {
    let sim = Device::simulator();
    assert_report(wait_on_plain_memory(&mut sim.zeros(1)?).grid(2).block(1).run(&sim), &["data race on `flag[0]`"]);
    Ok(())
}

#[kernel(block = 2)]
fn all_clear(x: &mut [u32]) {
    x[0] = 0;
}

#[test]
fn one_write_that_all_threads_run_is_told_to_pick_a_thread() -> Result<()> {
    let sim = Device::simulator();
    let report = all_clear(&mut sim.zeros(1)?).grid(1).run(&sim).unwrap_err().to_string();
    assert!(report.contains("let one thread do it"), "{report}");
    Ok(())
}

#[kernel]
fn beside_atomics(way: u32, seen: &mut [u32], out: &mut [u32]) {
    let i = thread::global_idx().x;
    match way {
        0 => out[i] = (seen[0] == 0 && seen.atomic_compare_swap(0, 0, 1) == 0) as u32,
        1 if i == 0 => out[i] = seen[0],
        2 if i == 0 => seen[0] = 5,
        3 => out[i] = (seen.atomic_load(0) == 0 && seen.atomic_compare_swap(0, 0, 1) == 0) as u32,
        _ => out[i] = seen.atomic_add(0, 1),
    }
}

#[test]
fn a_plain_access_beside_an_atomic_is_told_which_atomic_to_use() -> Result<()> {
    let sim = Device::simulator();
    for (grid, block) in [(1, 2), (2, 1)] {
        let run = |way| beside_atomics(way, &mut sim.zeros(1)?, &mut sim.zeros(2)?).grid(grid).block(block).run(&sim);
        let report = run(0).unwrap_err().to_string();
        assert!(report.contains("data race") && report.contains("`atomic_load`"), "{report}");
        assert!(!report.contains("sync") && !report.contains("barrier"), "{report}");
        assert_report(run(1), &["data race", "`atomic_load`", if grid == 1 { "block::sync" } else { "two launches" }]);
        assert_report(run(2), &["data race", "`atomic_store`"]);
        run(3)?;
    }
    Ok(())
}
