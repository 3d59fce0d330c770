//! Kernels of many shapes, each in a small size and in ten times that size.
//!
//! Each value of `_repeat` makes a new instance of a kernel, so that no measurement hits a cache.

use warpsmith::prelude::*;

/// Defines a kernel that runs `$step` 100 times, or 1000 times if it `is_large`, with no loop. `$k` counts the steps,
/// and is a constant in each. `with` gives statements that come first, and `inside` a loop round all steps.
macro_rules! repeated {
    ($(
        $name:ident($x:ident, $out:ident, $at:ident, $k:ident) $(with [$($setup:tt)*])? $(inside [$($head:tt)*])? $step:block
    )*) => {$(
        #[kernel(block = 32)]
        pub fn $name(#[specialize] is_large: bool, #[specialize] _repeat: u32, $x: &[usize], $out: &mut [usize]) {
            let mut $at = thread::idx().x;
            $($($setup)*)?
            let mut one = |$k: usize| $step;
            let mut ten = |k: usize| {
                one(k); one(k + 1); one(k + 2); one(k + 3); one(k + 4);
                one(k + 5); one(k + 6); one(k + 7); one(k + 8); one(k + 9);
            };
            let mut hundred = |k: usize| {
                ten(k); ten(k + 10); ten(k + 20); ten(k + 30); ten(k + 40);
                ten(k + 50); ten(k + 60); ten(k + 70); ten(k + 80); ten(k + 90);
            };
            $($($head)*)? {
                hundred(0);
                if is_large {
                    hundred(100); hundred(200); hundred(300); hundred(400); hundred(500);
                    hundred(600); hundred(700); hundred(800); hundred(900);
                }
            }
            $out[0] = $at;
        }
    )*};
}

#[device]
fn weighed(x: &[usize], at: usize) -> usize {
    if at >= x.len() {
        return 0;
    }
    x[at] * 3 + x[at / 2]
}

/// Each constant `factor` makes another C function.
#[device]
fn scaled(factor: usize, value: usize) -> usize {
    value / (factor + 2) + factor
}

#[device]
fn staged(value: usize) -> Array1<usize> {
    let mut tile = shared::array::<usize>(32);
    block::sync();
    tile[thread::idx().x] = value;
    block::sync();
    tile
}

repeated! {
    proved_indices(x, out, at, _k) { at += 1; out[at] = x[at] + x[at / 2]; }
    checked_indices(x, out, at, _k) { at = x[at]; out[at] += 1; }
    branches(x, out, at, _k) { if at < x.len() && x[at] > 5 { at += 1 } else { out[1] = at } }
    assertions(x, out, at, _k) { at += 1; assert!(at < x.len()); out[1] += x[at]; }
    loops(x, out, at, _k) { for i in at..x.len() { out[i] += x[i] } at += 1; }
    calls(x, out, at, _k) { at += weighed(x, at); }
    helpers(x, out, at, k) { let next = scaled(k, at + x[0]); at += next; }
    local_arrays(x, out, at, _k) { let mut counts = local::array::<usize>(4); counts[at % 4] = x[0]; at += counts[1]; }
    shared_arrays(x, out, at, _k) { let tile = staged(at); at += tile[x[0] % 32]; }
    slices(x, out, at, _k) { let mut rest = x; while !rest.is_empty() { at += rest[0]; rest = &rest[1..]; } }
    variables(x, out, at, k) inside [for _ in 0..x.len()] { let sum = at + k; let half = sum / 2; at = half + x[half]; }
    elements(x, out, at, k) with [let mut places = [0; 1000];] { places[k] = k; at += x[places[k]]; }
    copies(x, out, at, k) with [let (mut a, mut b) = ([0; 2], [0; 2]);] { a[0] = k; b[0] = a[0]; at += x[b[0]]; }
}

/// Repeats the `$step`s tenfold for each token in the brackets, and hands them to the macro `$define`.
macro_rules! tenfold {
    ($define:ident $arguments:tt [] $($step:tt)*) => { $define!($arguments $($step)*); };
    ($define:ident $arguments:tt [$_next:tt $($more:tt)*] $($s:tt)*) => {
        tenfold!($define $arguments [$($more)*] $($s)* $($s)* $($s)* $($s)* $($s)* $($s)* $($s)* $($s)* $($s)* $($s)*);
    };
}

/// Defines a kernel with its `$step`s written out in one loop. They jump, so `repeated!` cannot put them in a closure.
macro_rules! in_one_loop {
    (($name:ident, $x:ident, $at:ident) $($step:tt)*) => {
        #[kernel(block = 32)]
        pub fn $name(#[specialize] _repeat: u32, $x: &[usize], out: &mut [usize]) {
            let mut $at = $x[0];
            while $at < $x.len() {
                $at += 1;
                $($step)*
                let _ = $at;
            }
            out[0] = $at;
        }
    };
}

macro_rules! written_out {
    ($($small:ident, $large:ident($x:ident, $at:ident) { $($step:tt)* })*) => {$(
        tenfold!(in_one_loop ($small, $x, $at) [1 1] $($step)*);
        tenfold!(in_one_loop ($large, $x, $at) [1 1 1] $($step)*);
    )*};
}

#[device]
fn is_zero(value: usize) -> bool {
    staged(value)[0] == 0
}

written_out! {
    few_returns, many_returns(x, at) { at = x[at]; if at == 0 { return; } }
    few_continues, many_continues(x, at) { at = x[at]; if at == 0 { continue; } }
    few_unused, many_unused(x, at) { let mut next = 0; if at > x[0] { next = x[1] } let at = next; }
    few_breaks, many_breaks(x, at) { if is_zero(at) { break; } }
}

/// Defines a kernel whose `match` has an arm for each key. First, for each token in the first brackets, it makes ten
/// keys of each one by appending a digit.
macro_rules! with_arms {
    ($name:ident [] $([$($digit:tt)*])*) => {
        #[kernel(block = 32)]
        pub fn $name(#[specialize] _repeat: u32, x: &[usize], out: &mut [usize]) {
            let at = thread::idx().x;
            out[at] = match (x[0], x[1], x[2]) {
                $(($($digit,)* ..) => x[x[at]],)*
                _ => 0,
            };
        }
    };
    ($name:ident [$_next:tt $($more:tt)*] $([$($d:tt)*])*) => {
        with_arms!($name [$($more)*] $([$($d)* 0] [$($d)* 1] [$($d)* 2] [$($d)* 3] [$($d)* 4] [$($d)* 5] [$($d)* 6] [$($d)* 7] [$($d)* 8] [$($d)* 9])*);
    };
}
with_arms!(few_arms [1 1] [0]);
with_arms!(many_arms [1 1 1] []);

/// Defines a kernel that nests `$head { $step .. }` nine deep for each token in its first brackets.
macro_rules! nested {
    ($name:ident($x:ident, $out:ident, $at:ident) [] $_head:tt $_step:tt $($inner:tt)*) => {
        #[kernel(block = 32)]
        pub fn $name(#[specialize] _repeat: u32, $x: &[usize], $out: &mut [usize]) {
            let mut $at = thread::idx().x;
            $($inner)*
            $out[0] = $at;
        }
    };
    ($name:ident $variables:tt [$_level:tt $($more:tt)*] [$($h:tt)*] [$($s:tt)*] $($inner:tt)*) => {
        nested!($name $variables [$($more)*] [$($h)*] [$($s)*]
            $($h)* { $($s)* $($h)* { $($s)* $($h)* { $($s)* $($h)* { $($s)* $($h)* { $($s)*
            $($h)* { $($s)* $($h)* { $($s)* $($h)* { $($s)* $($h)* { $($s)* $($inner)* } } } } } } } } }
        );
    };
}
nested!(shallow_branches(x, out, at) [1] [if x[at] > 5] [at += 1; out[at] = at;]);
nested!(deep_branches(x, out, at) [1 1 1 1 1 1 1 1 1 1] [if x[at] > 5] [at += 1; out[at] = at;]);
nested!(shallow_loops(x, out, at) [1] [for _ in 0..x.len()] [at += 1; out[at] = x[at];]);
nested!(deep_loops(x, out, at) [1 1 1 1 1 1 1 1 1 1] [for _ in 0..x.len()] [at += 1; out[at] = x[at];]);
