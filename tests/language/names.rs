//! Any Rust name works, whatever it means to C or CUDA.

#![allow(non_snake_case)]

use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Größe {
    int: i32,
    r#type: i32,
}

#[device]
fn exp(double: i32) -> i32 {
    double + 1
}

#[device]
fn r#match(λόγος: Größe) -> i32 {
    λόγος.int * λόγος.r#type
}

#[kernel(block = 1)]
fn max(threadIdx: i32, float: &mut [i32], float_len: i32) {
    let (this, NULL, __shared__, fault) = (threadIdx, 2, 3, 4);
    let mut new = local::array::<Größe>(1);
    new[0] = Größe { int: this, r#type: float_len };
    let (min, 长度) = (exp(NULL + __shared__).min(fault * 2), r#match(new[0]));
    float[0] = min * 100 + 长度;
}

testkit::on_each_back_end! {
    fn keywords_built_ins_and_other_scripts(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(1)?;
        max(7, &mut out, 3).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [621]);
        Ok(())
    }
}
