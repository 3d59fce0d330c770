//! Errors that only the first launch can give. Each must name its line, in the words that `docs/errors.md` lists.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use warpsmith::{Error, Result, prelude::*};

static LARGEST_ALLOCATION: AtomicUsize = AtomicUsize::new(0);

struct Watched;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_ALLOCATION.fetch_max(layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Asserts that the error names the line that ends in `// {mark}`, and that it and `docs/errors.md` contain `words`.
#[track_caller]
fn assert_refused(result: Result<()>, mark: &str, words: &str) -> String {
    let Err(Error::Compile { message, .. } | Error::Limit { message, .. }) = result else {
        panic!("{mark}: {result:?}")
    };
    let line = include_str!("first_launch.rs").lines().position(|line| line.ends_with(&format!("// {mark}"))).unwrap();
    assert!(
        message.contains(&format!("first_launch.rs:{}:", line + 1)) && message.contains(words),
        "{mark}: {message}"
    );
    assert!(include_str!("../docs/errors.md").contains(words), "docs/errors.md lacks \"{words}\"");
    message
}

#[kernel(block = 1)]
fn sized(#[specialize] case: u8, #[specialize] n: usize, out: &mut [usize]) {
    out[0] = match case {
        0 => local::array::<u64>(n).len(),                   // local
        1 => shared::array::<u64>(n).len(),                  // shared
        2 => local::array::<u8>([n, n, n]).len(),            // product
        3 => shared::array::<u8>(n - 1).len(),               // difference
        4 => local::array::<u8>(2usize.pow(n as u32)).len(), // power
        5 => local::array::<u8>(n * n / n).len(),            // on the way
        _ => local::array::<u8>(64 / n).len(),               // quotient
    };
}

#[test]
fn an_absurd_specialized_size_is_refused_before_memory_is_taken() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(1)?;
    let mut run = |case, n| sized(case, n, &mut out).grid(1).run(&dev);
    for n in [1 << 27, 1 << 40, 1 << 61, usize::MAX] {
        assert_refused(run(0, n), "local", "bytes of local memory, but the limit is");
        assert_refused(run(1, n), "shared", "bytes, but the limit is 232448");
    }
    assert!(assert_refused(run(1, 1 << 27), "shared", "static shared memory").contains("1073741824 bytes"));
    for (case, n, mark) in [(2, 1 << 22, "product"), (3, 0, "difference"), (4, 64, "power"), (5, 1 << 32, "on the way")]
    {
        assert_refused(run(case, n), mark, "overflows: it is below 0, or too large for its type");
    }
    assert!(run(6, 0).is_err_and(|error| error.to_string().contains("divide by zero")));
    assert!(LARGEST_ALLOCATION.load(Relaxed) < 1 << 27);
    run(2, 3)?;
    assert_eq!(out.to_vec()?, [27]);
    Ok(())
}

#[kernel(block = 1)]
fn generic<const N: usize>(out: &mut [usize]) {
    out[0] = shared::array::<f32>(N).len(); // generic
}

#[test]
fn a_generic_size_is_checked_for_each_instance() -> Result<()> {
    let dev = Device::auto()?;
    generic::<12289>(&mut dev.zeros(1)?).grid(1).run(&dev)?;
    assert_refused(generic::<58113>(&mut dev.zeros(1)?).grid(1).run(&dev), "generic", "static shared memory");
    Ok(())
}

#[device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) } // itself
}

#[device]
fn descend(#[specialize] depth: u64) -> u32 {
    descend(depth + 1) + 1 // without end
}

#[derive(Clone, Copy, DeviceCopy, PartialEq, PartialOrd)]
#[repr(C)]
struct Version(u32, u32);

#[kernel(block = 1)]
fn unlowered(#[specialize] case: u8, version: Version, x: &[u32], out: &mut [u32]) {
    match case {
        0 => out[0] = factorial(x[0]),
        1 => out[0] = descend(0),
        2 => out[0] = u32::from(version < Version(1, 0)),      // order
        3 => out[0] = local::array::<u32>(1).atomic_add(0, 1), // atomic
        4 => out[0] = (0..4).map(|i| i * x[0]).len() as u32,   // adaptor
        _ => {
            let first = &mut out[0];
            block::sync();
            *first = 1; // loan
        }
    }
}

#[test]
fn recursion_and_what_only_types_reveal_are_refused() -> Result<()> {
    let dev = Device::auto()?;
    let expected = [
        ("itself", "recursion is not supported on the GPU"),
        ("without end", "recursion is not supported on the GPU"),
        ("order", "has no order"),
        ("atomic", "an atomic works on global and shared memory"),
        ("adaptor", "cannot follow these adaptors"),
        ("loan", "lives across a barrier or a warp call"),
    ];
    for (case, (mark, words)) in (0..).zip(expected) {
        let (x, mut out) = (dev.upload(&[3])?, dev.zeros(1)?);
        assert_refused(unlowered(case, Version(0, 0), &x, &mut out).grid(1).run(&dev), mark, words);
    }
    Ok(())
}
