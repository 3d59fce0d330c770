//! Sample values on which lowering tries a type's `PartialEq` and `Clone`, to see whether they act as derived ones do.
//! No trait tells whether an impl is derived.

use super::RustType;
use crate::compile::ir::{Expr, Scalar, Struct, StructKind, Type};
use crate::lock::lock;
use std::any::TypeId;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// The most words that `pass_in_turn` makes in all. A trial makes each value anew, so a large type gets fewer pairs.
const MOST_WORDS_IN_TURN: usize = 1 << 21;
const MOST_WORDS_AT_RANDOM: usize = 1 << 16;
const MOST_RANDOM_ROUNDS: usize = 512;

const FLOATS: [f64; 10] = [0.0, -0.0, 1.0, -1.0, 0.1, 1e-30, 1e30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
/// How many kinds of value [`Word::drawn`] has.
const STYLES: u64 = 5;

/// What a word of a value stands for.
#[derive(Clone)]
enum Word {
    Number(Scalar),
    Variant(Arc<Struct>),
    /// The flag of an `Option`, whose payload has this many words.
    Flag(usize),
}

/// A test of a `PartialEq` or a `Clone`. The `TypeId` identifies the type or the call that is tested.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trial {
    Equality(TypeId),
    Clone(TypeId),
}

/// The meaning of each word of a type's values.
pub(crate) struct Fields(Vec<Word>);

impl Fields {
    pub fn of(ty: &RustType) -> Self {
        let mut fields = Self(Vec::new());
        fields.add(ty);
        fields
    }

    fn add(&mut self, ty: &RustType) {
        match ty {
            RustType::Data(data) => self.add_data(data),
            RustType::Tuple(_) | RustType::Device(_) => ty.inner().into_iter().for_each(|part| self.add(part)),
            RustType::Option(payload) => {
                let payload = Self::of(payload).0;
                self.0.push(Word::Flag(payload.len()));
                self.0.extend(payload);
            }
            RustType::Array(element, len) => (0..*len).for_each(|_| self.add(element)),
            RustType::Range(end) => (0..2).for_each(|_| self.add(end)),
            RustType::Ref { to, .. } => self.add(to),
            RustType::View { .. } => {}
        }
    }

    fn add_data(&mut self, ty: &Type) {
        match ty {
            Type::Scalar(scalar) => self.0.push(Word::Number(*scalar)),
            Type::Array(element, len) => (0..*len).for_each(|_| self.add_data(element)),
            Type::Struct(layout) if matches!(layout.kind, StructKind::Enum(_)) => {
                self.0.push(Word::Variant(layout.clone()));
            }
            Type::Struct(layout) => layout.fields.iter().for_each(|field| self.add_data(&field.ty)),
            Type::Pointer(..) => {}
        }
    }

    /// What a derived `==` gives.
    pub fn are_equal(&self, left: &[u64], right: &[u64]) -> bool {
        let mut words = self.0.iter().zip(left.iter().zip(right));
        while let Some((word, (&a, &b))) = words.next() {
            match word {
                Word::Number(ty) if ty.is_float() && !floats_are_equal(*ty, a, b) => return false,
                Word::Number(ty) if ty.is_float() => {}
                _ if a != b => return false,
                Word::Flag(payload @ 1..) if a == 0 => _ = words.nth(payload - 1),
                _ => {}
            }
        }
        true
    }

    /// The value whose numbers are all 1. A user's `eq` or `clone` is unlikely to panic on it.
    pub fn ones(&self) -> Vec<u64> {
        self.0.iter().map(|word| word.small(1)).collect()
    }

    /// Whether `holds` is true for each pair of sample values. A trial that was passed is not repeated.
    pub fn pass(&self, trial: Trial, mut holds: impl FnMut(&[u64], &[u64]) -> bool) -> bool {
        static PASSED: Mutex<BTreeSet<Trial>> = Mutex::new(BTreeSet::new());
        if lock(&PASSED).contains(&trial) {
            return true;
        }
        // The user's code may panic on random values, so they are left out where a panic would abort the program.
        let passes = self.pass_in_turn(&mut holds) && (cfg!(panic = "abort") || self.pass_at_random(&mut holds));
        if passes {
            lock(&PASSED).insert(trial);
        }
        passes
    }

    /// Pairs the value of all ones with copies of it that each differ in one word.
    fn pass_in_turn(&self, holds: &mut impl FnMut(&[u64], &[u64]) -> bool) -> bool {
        let ones = self.ones();
        let positions = 0..ones.len().min(MOST_WORDS_IN_TURN / ones.len().max(1));
        holds(&ones, &ones)
            && positions.into_iter().all(|position| {
                let mut changed = ones.clone();
                changed[position] = if let Word::Flag(_) = self.0[position] { 0 } else { self.0[position].small(2) };
                holds(&ones, &changed) && holds(&changed, &ones)
            })
    }

    /// Pairs values with themselves, with others of their style, and with ones that differ in a word or in a bit.
    fn pass_at_random(&self, holds: &mut impl FnMut(&[u64], &[u64]) -> bool) -> bool {
        let (len, mut random) = (self.0.len(), Random(0));
        let rounds = MOST_WORDS_AT_RANDOM.checked_div(len).map_or(0, |rounds| rounds.clamp(1, MOST_RANDOM_ROUNDS));
        (0..rounds as u64).all(|round| {
            let [value, other] =
                [(); 2].map(|()| Vec::from_iter(self.0.iter().map(|word| word.drawn(round % STYLES, random.next()))));
            let position = random.next() as usize % len;
            let (word, mut redrawn, mut flipped) = (&self.0[position], value.clone(), value.clone());
            redrawn[position] = word.drawn(random.next() % STYLES, random.next());
            if let Word::Number(ty) = word {
                flipped[position] ^= if *ty == Scalar::Bool { 1 } else { 1 << (random.next() % u64::from(ty.bits())) };
            }
            holds(&value, &value) && holds(&value, &other) && holds(&redrawn, &value) && holds(&value, &flipped)
        })
    }
}

impl Word {
    /// The number `value`, or the variant at that position. An `Option` is `Some`.
    fn small(&self, value: u64) -> u64 {
        match self {
            Self::Number(Scalar::Bool) => value % 2,
            Self::Number(ty) if ty.is_float() => float_word(*ty, value as f64),
            Self::Number(ty) => ty.word(value.into()),
            Self::Variant(layout) => match &layout.kind {
                StructKind::Enum(variants) => variants[value as usize % variants.len()],
                _ => unreachable!("only an enum has variants"),
            },
            Self::Flag(_) => 1,
        }
    }

    /// A random word in one of the styles 0 to 4: zeros, small numbers, everyday numbers, the extremes, and any bits.
    fn drawn(&self, style: u64, random: u64) -> u64 {
        match (self, style) {
            (_, 0) => self.small(0),
            (Self::Flag(_), _) => (!random.is_multiple_of(4)).into(),
            (Self::Variant(_) | Self::Number(Scalar::Bool), _) => self.small(random),
            (_, 1) => self.small(random % 4),
            (Self::Number(ty), 2) if ty.is_float() => float_word(*ty, (random % 2001) as f64 / 8.0 - 125.0),
            (Self::Number(ty), 2) => ty.word(i128::from(random % 2001) - 1000),
            (Self::Number(ty), 3) if ty.is_float() => float_word(*ty, FLOATS[random as usize % FLOATS.len()]),
            (Self::Number(ty), 3) => ty.word([ty.range().0, -1, 0, 1, ty.range().1][random as usize % 5]),
            (Self::Number(ty), _) => ty.word(random.into()),
        }
    }
}

fn float_word(ty: Scalar, value: f64) -> u64 {
    Expr::float(ty, value).as_word().expect("a constant has a word")
}

fn floats_are_equal(ty: Scalar, a: u64, b: u64) -> bool {
    match ty {
        Scalar::F16 => half::f16::from_bits(a as u16) == half::f16::from_bits(b as u16),
        Scalar::Bf16 => half::bf16::from_bits(a as u16) == half::bf16::from_bits(b as u16),
        Scalar::F32 => f32::from_bits(a as u32) == f32::from_bits(b as u32),
        _ => f64::from_bits(a) == f64::from_bits(b),
    }
}

/// SplitMix64. A verdict must not change between runs or with a dependency's version.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
