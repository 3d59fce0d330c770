//! `#[device] enum`, `Result` and `?`.

use warpsmith::prelude::*;

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Point,
    Square(u32),
    Box { width: u32, height: u32 },
}

#[device]
impl Shape {
    fn of(kind: u32) -> Self {
        match kind {
            0 => Self::Point,
            1..=3 => Self::Square(kind),
            _ => Self::Box { width: kind, height: 2 },
        }
    }

    fn area(&self) -> u32 {
        match self {
            Self::Point | Self::Square(0) => 0,
            Self::Square(side) => side * side,
            &Self::Box { width, height } => width * height,
        }
    }

    fn grow(&mut self) {
        match self {
            Self::Point => *self = Self::Square(1),
            Self::Square(side) | Self::Box { width: side, .. } => *side += 1,
        }
    }
}

#[device]
enum Values<'a, T> {
    Missing,
    Same(T),
    Each(&'a [T]),
    Own(Array1<T>),
}

#[device]
impl<T: Scalar> Values<'_, T> {
    fn at(&self, i: usize) -> T {
        use Values::*;
        match self {
            Missing => T::ZERO,
            Same(value) => *value,
            Each(values) => values[i],
            Own(values) => values[i],
        }
    }
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    Empty,
    TooLarge { by: u32 },
}

#[device]
fn first_below(x: &[u32], limit: u32) -> Result<u32, Flaw> {
    let first = *x.first().ok_or(Flaw::Empty)?;
    if first > limit { Err(Flaw::TooLarge { by: first - limit }) } else { Ok(first) }
}

#[device]
fn halved(x: &[u32]) -> Result<u32, u32> {
    let code = |flaw| if let Flaw::TooLarge { by } = flaw { by } else { 99 };
    Ok(first_below(x, 10).map_err(code)? / 2)
}

gives! {
    fn variants_are_chosen_matched_and_changed(out: &mut [u32]) = [1, 4, 9, 16, 10], {
        for (kind, area) in out.iter_mut().enumerate() {
            let mut shape = Shape::of(kind as u32);
            shape.grow();
            *area = shape.area();
        }
    }

    fn derived_equality_compares_variants_and_fields(out: &mut [bool]) = [true, false, false, true, true], {
        let shape = Shape::of(out[0] as u32 + 2);
        out.copy_from_slice(&[shape == Shape::Square(2), shape == Shape::Square(3), shape == Shape::Point, shape != Shape::Point, matches!(shape.clone(), Shape::Square(1..=2))]);
    }

    fn variants_hold_slices_and_arrays(out: &mut [u32]) = [0, 5, 3, 8, 1], {
        let table = [1, 2, 3, 4];
        let mut values = Values::Missing;
        for i in 0..4 {
            out[i] = values.at(i);
            out[4] += matches!(values, Values::Missing) as u32;
            values = match i {
                0 => Values::Same(5),
                1 => Values::Each(&table[..]),
                _ => {
                    let mut own = local::array::<u32>(4);
                    own.fill(2 * values.at(3));
                    Values::Own(own)
                }
            };
        }
    }

    fn a_state_machine_runs_in_a_loop(out: &mut [u32]) = [3], {
        let mut state = Shape::Box { width: out[0] + 3, height: 0 };
        while let Shape::Box { width, height } = state {
            state = if width == 0 { Shape::Square(height) } else { Shape::Box { width: width - 1, height: height + 1 } };
        }
        let Shape::Square(rounds) = state else { unreachable!() };
        out[0] = rounds;
    }

    fn a_result_passes_its_error_on(out: &mut [u32]) = [4, 1005, 1099, 1, 7, 8, 5], {
        let x = [out[0] + 8, 15];
        out[0] = halved(&x).unwrap_or(0);
        out[1] = halved(&x[1..]).unwrap_or_else(|code| 1000 + code);
        out[2] = match halved(&x[2..]) {
            Ok(half) => half,
            Err(code) => 1000 + code,
        };
        out[3] = (first_below(&x, 0).is_err() && first_below(&x, 8) == Ok(8)) as u32;
        out[4] = first_below(&x, 0).map_or(7, |first| first);
        out[5] = first_below(&x, 9).ok().unwrap();
        out[6] = halved(&x[1..]).err().unwrap();
    }
}

#[device]
fn widened(x: u32) -> Result<u32, u64> {
    halved(&[x])?;
    Ok(0)
}

fails! {
    a_message_shows_a_variant: "Box { width: 5, height: 2 } and Err(TooLarge { by: 1 })", |x| assert!(x == 0, "{:?} and {:?}", Shape::of(x + 4), first_below(&[x], 0));
    a_question_mark_converts_no_error: "write `.map_err(..)`", |x| widened(x);
    a_renamed_variant_is_refused: "import it without `as`", |x| {
        use Shape::Square as Even;
        Even(x)
    };
}

#[device]
enum Tagged<const TAG: char> {
    Full(u32),
}

#[device]
enum Compared<T: PartialEq<f32>> {
    Known(T),
}

mod other {
    #[warpsmith::device]
    pub struct Node(pub u32);
}

#[device]
enum Node {
    Wide((usize, usize, usize, usize, usize, Option<usize>, other::Node)),
}

type Lettered = Tagged<'a'>;

gives! {
    fn an_enum_may_have_any_generics_and_hold_its_namesake(out: &mut [u32]) = [3, 4, 5], {
        let (Tagged::Full(first), Compared::Known(second)) = (Lettered::Full(3), Compared::Known(4f32));
        let Node::Wide(parts) = Node::Wide((0, 0, 0, 0, 0, None, other::Node(5)));
        out.copy_from_slice(&[first, second as u32, parts.6.0]);
    }
}
