#![allow(non_snake_case)]

use warpsmith::prelude::*;

fn Some(_: u32) -> Option<u32> {
    None
}

mod u8 {
    pub fn from(_: bool) -> u32 {
        99
    }
}

#[kernel] //~ mismatched types
fn wrap(x: u32, out: &mut [u32]) {
    out[0] = Some(x).unwrap_or(1);
}

#[kernel] //~ mismatched types
fn convert(x: u32, out: &mut [u32]) {
    out[0] = u8::from(x > 0);
}

fn main() {}
