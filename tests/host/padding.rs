//! The host never reads a value's padding as a number.

use crate::support::fails_with;
use std::mem::MaybeUninit;
use std::process::Command;
use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Padded {
    on: bool,
    kind: u8,
    len: u32,
}

/// A value whose padding was never written, so that valgrind reports any use of it.
fn padded(len: u32) -> Box<Padded> {
    let mut value: Box<MaybeUninit<Padded>> = Box::new_uninit();
    // SAFETY: every field is written.
    unsafe {
        (&raw mut (*value.as_mut_ptr()).on).write(true);
        (&raw mut (*value.as_mut_ptr()).kind).write(1);
        (&raw mut (*value.as_mut_ptr()).len).write(len);
        value.assume_init()
    }
}

#[kernel(block = 1)]
fn store<T: DeviceCopy>(#[specialize] value: T, out: &mut [T]) {
    out[0] = value;
}

#[constant]
static SETTING: Padded = Padded { on: false, kind: 0, len: 0 };

#[kernel(block = 1)]
fn gather(value: Padded, #[constant] table: &[Padded], x: &[Padded], out: &mut [Padded]) {
    for (i, from) in [value, table[0], x[0], SETTING].into_iter().enumerate() {
        out[i % value.len as usize] = from;
    }
}

#[test]
fn values_with_padding_go_every_way_to_a_kernel() -> Result<()> {
    let (dev, value) = (Device::auto()?, padded(4));
    let (one, mut out) = (std::slice::from_ref(&*value), dev.zeros(4)?);
    dev.set_constant(&SETTING, &value)?;
    let (x, mut staged) = (dev.upload(one)?, dev.pinned(4)?);
    gather(*value, one, &x, &mut out).grid(1).cuda_source()?;
    gather(*value, one, &x, &mut out).grid(1).run(&dev)?;
    dev.copy_to_host(&out, &mut staged)?;
    assert_eq!([&out.to_vec()?[..], staged.as_slice()?], [[*value; 4]; 2]);

    // This launch comes last, since the specialised value is hashed only if the thread has earlier plans to look up.
    fails_with(store(*value, &mut out).grid(1).run(&dev), &["cannot be #[specialize]", "a number or a `bool`"]);
    Ok(())
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_sees_no_use_of_padding() {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=9"]).arg(std::env::current_exe().unwrap());
    let output = valgrind.arg("values_with_padding").env("WARPSMITH_DEVICE", "sim").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
}
