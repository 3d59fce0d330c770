//! `==` and `clone` on a user's types give rustc's answer, a refusal, or a fault on the simulator.

#![allow(clippy::non_canonical_clone_impl, clippy::partialeq_ne_impl)]

use warpsmith::prelude::*;

/// Declares structs with a `PartialEq` that has no `#[device]`.
macro_rules! hand_written {
    ($($name:ident($($field:ty),*), |$a:ident, $b:ident| $equal:expr;)*) => {$(
        #[derive(Clone, Copy, Debug, DeviceCopy)]
        #[repr(C)]
        struct $name($($field),*);

        impl PartialEq for $name {
            fn eq(&self, $b: &Self) -> bool {
                let $a = self;
                $equal
            }
        }
    )*};
}

hand_written! {
    Exact(f32, u8), |a, b| a.1 == b.1 && a.0 == b.0;
    Near(f32), |a, b| (a.0 - b.0).abs() <= 1e-4 * a.0.abs();
    Bits(f32), |a, b| a.0.to_bits() == b.0.to_bits();
    Fraction(u32, u32), |a, b| a.0 / a.1 == b.0 / b.1 && a.0 == b.0 && a.1 == b.1;
    Unordered(i32, i32), |a, b| (a.0, a.1) == (b.0, b.1) || (a.0, a.1) == (b.1, b.0);
    Masked(u32), |a, b| a.0 << 1 == b.0 << 1;
    Wild(u32), |a, b| a.0 == b.0 || a.0 == WILDCARD;
}

/// No trial finds it.
const WILDCARD: u32 = 123_456_789;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Cm(u32);

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Metres(u32);

impl PartialEq<Metres> for Cm {
    fn eq(&self, other: &Metres) -> bool {
        self.0 == other.0 * 100
    }
}

impl PartialEq<Cm> for u32 {
    fn eq(&self, other: &Cm) -> bool {
        *self * 100 == other.0
    }
}

impl PartialOrd<Cm> for u32 {
    fn partial_cmp(&self, other: &Cm) -> Option<std::cmp::Ordering> {
        (*self * 100).partial_cmp(&other.0)
    }
}

#[device]
impl PartialEq<Cm> for Metres {
    fn eq(&self, other: &Cm) -> bool {
        self.0 * 100 == other.0
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Feet(u32);

/// It calls a `#[device]` `eq` of its own left type, but with another right operand.
impl PartialEq<Feet> for Metres {
    fn eq(&self, other: &Feet) -> bool {
        *self == Cm(other.0 * 30)
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct NeverUnequal(u32);

impl PartialEq for NeverUnequal {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn ne(&self, _: &Self) -> bool {
        false
    }
}

macro_rules! cloning {
    ($($name:ident, |$value:ident| $clone:expr;)*) => {$(
        #[derive(Copy, DeviceCopy)]
        #[repr(C)]
        struct $name(u32);

        impl Clone for $name {
            fn clone(&self) -> Self {
                let $value = self.0;
                Self($clone)
            }
        }
    )*};
}

cloning! {
    Copied, |value| value;
    Counted, |value| value + 1;
    Rare, |value| if value == WILDCARD { 0 } else { value };
}

impl Feet {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(i8)]
enum Sign {
    Minus = -1,
    Zero,
    Plus,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Mixed {
    half: f16,
    wide: [f64; 2],
    flag: bool,
    sign: Sign,
    small: i8,
}

same_as_rust! {
    fn what_works_field_by_field(x: f32 = [1.0, 0.0, -0.0, f32::NAN]) -> [bool; 6] {
        let mixed = Mixed { half: f16::from_f32(x), wide: [x as f64; 2], flag: true, sign: Sign::Minus, small: -3 };
        let zero = Mixed { half: f16::ZERO, wide: [0.0; 2], ..mixed };
        assert_ne!(mixed, Mixed { sign: Sign::Plus, ..mixed });
        assert_eq!((Sign::Zero, Some(Cm(2))), (Sign::Zero, Some(Cm(2))));
        [
            mixed == zero,
            mixed != mixed,
            Exact(x, 1) == Exact(0.0, 1),
            (Some(&mixed), [zero; 2]) == (Some(&zero), [mixed; 2]),
            (x > 0.5).then_some(mixed) == None,
            Metres(x as u32) == Cm(100),
        ]
    }

    fn clones_that_copy(x: u32 = [3]) -> [u32; 5] {
        let (many, mut filled) = ([Copied(x), Copied(x + 1)], [Cm(0); 2]);
        filled.fill(Cm(x).clone());
        let sum = many.iter().cloned().map(|it| it.0).sum();
        // Only `clone` calls `Clone`.
        let copied = [Counted(x)].iter().copied().map(|it| it.0).sum();
        [(many, Some(Cm(x))).clone().0[1].0, many.first().cloned().unwrap().0, filled[1].0, sum, copied]
    }
}

const NOT_BY_FIELD: &str = "does not compare field by field";
const FOR_THESE: &str = "does not compare these values field by field";
const NO_IMPL: &str = "has no #[device] `impl`";
const NO_COPY: &str = "`Clone` of `language::equality::Counted` does not just copy";
const RARE: &str = "is not a copy, as it would be on a GPU";

fails! {
    two_types: NO_IMPL, |x| Cm(100) == Metres(x);
    two_types_in_arrays: NO_IMPL, |x| [Metres(x)] != [Cm(100)];
    a_number_and_a_struct: NO_IMPL, |x| x == Cm(100);
    by_way_of_another_device_impl: NO_IMPL, |x| Metres(x) == Feet(3);
    two_types_in_an_assertion: NO_IMPL, |x| assert_eq!(Cm(100), Metres(x));
    the_order_of_two_types: "only values of one type", |x| x < Cm(100);
    a_tolerance: NOT_BY_FIELD, |x| Near(x as f32) == Near(1.00001);
    bits_of_floats: NOT_BY_FIELD, |x| Some(Bits(x as f32)) == None;
    a_division_by_a_field: "since it panics for some values", |x| Fraction(x, 2) == Fraction(2, 4);
    fields_in_any_order: NOT_BY_FIELD, |x| (x, [Unordered(1, 2)]) == (x, [Unordered(2, 1)]);
    an_ignored_bit: NOT_BY_FIELD, |x| Masked(x) == Masked(1);
    an_own_ne: NOT_BY_FIELD, |x| NeverUnequal(x) != NeverUnequal(2);
    contains_of_arrays_of_structs: "`contains` looks for numbers", |x| [[Masked(x)]].contains(&[Masked(1)]);
    a_rare_value: FOR_THESE, |x| Wild(WILDCARD) == Wild(x);
    a_rare_value_in_parts: FOR_THESE, |x| (Some([Wild(WILDCARD)]), x) != (Some([Wild(x)]), x);
    a_rare_value_in_an_assertion: FOR_THESE, |x| assert_eq!(Wild(WILDCARD), Wild(x));
    a_clone_that_counts: NO_COPY, |x| Counted(x).clone();
    such_a_clone_in_parts: NO_COPY, |x| (x, Some([Counted(x)])).clone();
    such_a_clone_of_an_option: NO_COPY, |x| Some(&Counted(x)).cloned();
    such_a_clone_of_items: NO_COPY, |x| [Counted(x)].iter().filter(|it| it.0 > 0).cloned().last();
    such_a_clone_in_fill: NO_COPY, |x| [Counted(x); 2].fill(Counted(x));
    an_inherent_clone: "`Feet::clone` is not a #[device] function", |x| Feet(x).clone();
    a_rare_clone: RARE, |x| (x, [Rare(WILDCARD)]).clone();
    a_rare_clone_of_an_option: RARE, |x| Some(&Rare(WILDCARD * x)).cloned();
    a_rare_clone_of_items: RARE, |x| [Rare(WILDCARD * x)].iter().cloned().last();
}
