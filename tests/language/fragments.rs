//! A `macro_rules!` fragment in device code keeps its grouping, so `x * $sum` multiplies by the whole sum.

#![allow(redundant_semicolons)]

use warpsmith::{Result, prelude::*};

macro_rules! with_fragments {
    ($sum:expr, $either:expr, $negative:literal, $choice:expr, $cast:expr, $span:expr, $small:pat, $double:expr) => {
        same_as_rust! {
            fn operands(x: i32 = [-3, 2, 7]) -> [i32; 12] {
                const INNER: usize = $sum * 2;
                assert!($sum * 2 == 8, "{}", $negative.pow(2));
                [
                    x * $sum,
                    x - $sum,
                    ($either && x > 100) as i32,
                    $negative.pow(2),
                    $choice * x,
                    ($cast < 3) as i32,
                    $span.rev().fold(0, |digits, digit| digits * 10 + digit),
                    [0u8; $sum * 2].len() as i32,
                    INNER as i32 + const { $sum * 3 },
                    matches!(x, $small) as i32,
                    matches!(x * $sum, $negative..=8) as i32,
                    $double(x),
                ]
            }
        }

        #[constant]
        static SCALED: usize = $sum * 2;

        #[kernel(block = $sum * 2)]
        fn sizes(out: &mut [usize]) {
            if thread::idx().x == 0 {
                out.copy_from_slice(&[block::dim().x, SCALED, shared::array::<u8>($sum * 2).len()]);
            }
        }
    };
}

with_fragments!(3 + 1, true || false, -3i32, if true { 5 } else { 6 }, 258 as u16, 1..4, 1 | 2, |x: i32| x + x);

testkit::on_each_back_end! {
    fn in_attributes_statics_and_sizes(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(3)?;
        sizes(&mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [8; 3]);
        Ok(())
    }
}

macro_rules! with_statements {
    ($x:ident, $block:block, $statement:stmt, $branch:expr, $place:expr) => {
        same_as_rust! {
            fn statements($x: i32 = [-3, 2]) -> i32 {
                let mut $x = $x;
                $block
                $statement
                $branch;
                if $x > 0 $block else $block
                match $x { 0 => $block _ => $branch }
                for _ in 0..2 $block
                $place -= 1;
                $x
            }
        }
    };
}

with_statements!(
    x,
    { x *= 3 },
    if x > 4 {
        x += 1
    },
    if x < 0 {
        x -= 2
    },
    *(&mut x)
);

macro_rules! with_lets {
    ($x:ident, $result:expr, $($statement:stmt),*) => {
        same_as_rust! {
            fn declarations($x: i32 = [4]) -> i32 {
                $($statement;)*
                $result
            }
        }
    };
}

with_lets!(x, x - y, let mut y = x * 3, y += 1, let x = y * y);

macro_rules! with_labels_patterns_and_types {
    ($x:ident, $label:lifetime, $odd:pat, $span:pat, $ty:ty, $($statement:stmt),*) => {
        same_as_rust! {
            fn labels_patterns_and_types($x: i32 = [1, 2, 3, 300]) -> [i32; 3] {
                $($statement)*
                let found = $label: loop {
                    break $label match $x { odd @ $odd => odd, _ => 0 };
                };
                [found, if let &$span = &$x { 1 } else { 0 }, ($x as $ty << 3) as i32]
            }
        }
    };
}

with_labels_patterns_and_types!(x, 'search, 1 | 3, 2..=3, u8, let y = x + 1, let x = y - 1);

macro_rules! with_two_of_one_spelling {
    ($a:ident) => {
        same_as_rust! {
            fn two_bindings_of_one_spelling(x: [i32; 3] = [[3, 1, 2], [4, 1, 2], [5, 1, 2]]) -> [i32; 2] {
                let plain = match x { [_, $a, a] if a > 0 => $a * 10 + a, _ => 0 };
                let either = match x { [3, $a, a] | [4, a, $a] | [a, $a @ (0 | 1), _] => $a * 10 + a, _ => 0 };
                [plain, either]
            }
        }
    };
}

with_two_of_one_spelling!(a);
