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

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(u8)]
enum Activation {
    Relu,
    None,
}

#[device]
impl Activation {
    fn is_identity(self) -> bool {
        matches!(self, Self::None)
    }
}

const LIMIT: i32 = 3;

same_as_rust! {
    fn a_variant_named_none(a: Activation = [Activation::Relu, Activation::None]) -> [u8; 5] {
        let imported = {
            use Activation::*;
            None
        };
        let matched = match a {
            Activation::None => 1,
            Activation::Relu => 2,
        };
        let absent = matches!(Option::<Activation>::None, Option::None);
        [matched, Activation::None as u8, (a == Activation::None) as u8, imported as u8, absent as u8]
    }

    fn a_constant_in_let_else(x: i32 = [2, 3]) -> i32 {
        let Some(LIMIT) = Some(x) else { return -1 };
        x
    }

    fn a_number_type_that_is_an_alias(x: i32 = [3, 300]) -> [i64; 2] {
        #[allow(non_camel_case_types)]
        type f32 = f64;
        let wide = {
            use std::primitive::u16 as u8;
            x as u8
        };
        [(x as f32 / 7.0 * 1e15) as i64, wide as i64 + x as u8 as i64]
    }
}

gives! {
    fn none_through_self(out: &mut [bool]) = [false, true], {
        (out[0], out[1]) = (Activation::Relu.is_identity(), Activation::None.is_identity());
    }
}

mod where_u8_is_wide {
    #[allow(non_camel_case_types, dead_code)]
    type u8 = u64;

    #[derive(Clone, Copy, Debug, PartialEq, warpsmith::DeviceCopy)]
    #[repr(u8)]
    pub enum Switch {
        Off,
        On,
    }
}

use where_u8_is_wide::Switch;

gives! {
    fn a_repr_names_the_primitive(out: &mut [Switch]) = [Switch::Off, Switch::On, Switch::Off], {
        out[1] = Switch::On;
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Keyed {
    key: u32,
    note: u32,
}

#[device]
impl PartialEq for Keyed {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

mod consts {
    pub const FIRST: super::Keyed = super::Keyed { key: 1, note: 2 };
    pub const SECOND: super::Keyed = super::Keyed { key: 1, note: 3 };
}

mod grid {
    #[warpsmith::device]
    pub fn cell(note: u32) -> super::Keyed {
        super::Keyed { key: 1, note }
    }
}

gives! {
    fn modules_that_are_named_like_built_in_ones(out: &mut [bool]) = [true, true], {
        out[0] = consts::FIRST == consts::SECOND;
        out[1] = grid::cell(2) == grid::cell(3);
    }
}

same_as_rust! {
    fn an_item_hides_a_variable_from_outside_its_block(x: u32 = [1]) -> [u32; 3] {
        let N = x;
        let hidden = {
            const N: u32 = 77;
            N
        };
        let beside_a_glob = {
            use std::f32::consts::*;
            N + PI as u32
        };
        [hidden, beside_a_glob, N]
    }
}

#[device]
fn payload_plus_ten(N: u32, given: Option<u32>) -> u32 {
    match given {
        Some(N) => N + 10,
        _ => N,
    }
}

gives! {
    fn a_name_in_capitals_binds_where_it_is_a_variable(out: &mut [u32]) = [17, 5], {
        (out[0], out[1]) = (payload_plus_ten(5, Some(out[0] + 7)), payload_plus_ten(5, None));
    }
}

mod with_another_matches {
    #[allow(unused_macros)]
    macro_rules! matches {
        ($($any:tt)*) => {
            false
        };
    }

    gives! {
        fn the_standard_matches_by_its_path(out: &mut [bool]) = [true, true], {
            (out[0], out[1]) = (std::matches!(out.len(), 2), ::core::matches!(out.len(), 1..));
        }
    }
}

#[device]
fn count_small(x: u32, matches: &mut [u32]) {
    matches[0] += matches!(x, 0..4) as u32;
}

gives! {
    fn a_parameter_named_matches(out: &mut [u32]) = [1], {
        count_small(3, out);
    }
}
