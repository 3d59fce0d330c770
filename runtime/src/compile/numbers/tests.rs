//! What end-to-end tests cannot see. `tests/numbers` checks the value of every row.

use super::*;
use ir::Scalar::{F32, U8, U32, U64};

fn folded(name: &str, arguments: &[Expr]) -> Expr {
    match apply(name, arguments[0].scalar(), arguments) {
        Some(Applied { requires, result: Outcome::One(value) }) if requires.is_empty() => value,
        other => panic!("{name} gave {other:?}"),
    }
}

#[test]
fn names_are_known_at_compile_time() {
    const KNOWN: [bool; 5] =
        [is_method("sqrt"), is_method("checked_add"), is_method("to_f32"), is_method("len"), is_method("")];
    assert_eq!(KNOWN, [true, true, true, false, false]);
}

#[test]
fn sizes_fold() {
    let (n, three) = (Expr::usize(10), Expr::usize(3));
    assert_eq!(folded("min", &[n.clone(), three.clone()]), three);
    assert_eq!(folded("max", &[n.clone(), three.clone()]), n);
    assert_eq!(folded("div_ceil", &[n.clone(), three]), Expr::usize(4));
    assert_eq!(folded("pow", &[n.clone(), Expr::int(U32, 7)]), Expr::usize(10_000_000));
    assert_eq!(folded("next_power_of_two", &[n]), Expr::usize(16));
    assert_eq!(folded("max", &[Expr::float(F32, f64::NAN), Expr::float(F32, 2.0)]), Expr::float(F32, 2.0));
}

#[test]
fn an_overflow_is_remembered_unless_it_was_asked_for() {
    let large = Expr::int(U8, 200);
    assert!(folded("next_power_of_two", std::slice::from_ref(&large)).is_wrapped());
    assert!(folded("pow", &[large.clone(), Expr::int(U32, 2)]).is_wrapped());
    let past_i128 = folded("pow", &[Expr::int(U64, 2), Expr::int(U32, 200)]);
    assert_eq!((past_i128.as_int(), past_i128.is_wrapped()), (Some(0), true));
    assert!(folded("min", &[past_i128, Expr::usize(1)]).is_wrapped());
    assert_eq!(folded("wrapping_add", &[large.clone(), large]), Expr::int(U8, 144));
}

#[test]
fn other_methods_are_not_applied() {
    let one = [Expr::int(U32, 1)];
    assert!(apply("sqrt", U32, &one).is_none());
    assert!(apply("min", U32, &one).is_none());
    assert!(apply("signum", U32, &one).is_none() && apply("from_bits", U32, &one).is_none());
    let signed = [-7, 2].map(|value| Expr::int(ir::Scalar::I32, value));
    assert!(apply("div_ceil", ir::Scalar::I32, &signed).is_none());
    assert!(apply("from_le_bytes", U32, &one).is_none());
}

/// The end-to-end tests cannot call these methods, since Rust 1.88 does not have them yet.
#[test]
fn the_newest_methods_follow_exact_arithmetic() {
    for (a, b) in (0..=255).flat_map(|a| [-128, -1, 0, 1, 127].map(|b| (a, b))) {
        let (arguments, fits) = ([Expr::int(U8, a), Expr::int(ir::Scalar::I8, b)], (0..=255).contains(&(a - b)));
        assert_eq!(folded("saturating_sub_signed", &arguments).as_int(), Some((a - b).clamp(0, 255)));
        assert_eq!(folded("wrapping_sub_signed", &arguments).as_int(), Some((a - b).rem_euclid(256)));
        assert_eq!(apply("strict_sub_signed", U8, &arguments).unwrap().requires.is_empty(), fits);
    }
}
