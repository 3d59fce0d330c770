//! Kernels that look like the pattern of a transform, but for which that transform would be wrong.

use super::builder::{KernelBuilder, TestLaunch, structure};
use super::comparison::{difference, thread_at};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;
use crate::compile::merge::LEAST_THREADS;
use crate::compile::prove::Prover;
use crate::compile::simplify::simplify;
use crate::compile::transform::apply;

const BLOCK: u32 = 4;

/// Compares the threads of the first block with those of the variant for a launch with these words.
#[track_caller]
fn assert_kept(blocks: usize, words: &[u64], fill: impl FnOnce(&mut KernelBuilder)) {
    let mut builder = KernelBuilder::new([BLOCK, 1, 1]);
    fill(&mut builder);
    let (kernel, launch) =
        (builder.finish(), TestLaunch { grid: [blocks as u32, 1, 1], ..TestLaunch::one_block(words) });
    let simplified = simplify(&kernel);
    let variant = apply(&simplified, &launch.prove(&Prover::new(&simplified)));
    let threads = Vec::from_iter((0..BLOCK).map(|column| thread_at(&kernel, column.into(), [0, 0])));
    assert_eq!(difference(&kernel, &variant, &launch, &threads), None);
}

fn thread() -> Expr {
    Expr::special(Special::ThreadIdx, 0).cast(U64)
}

fn at(array: &Expr, position: usize) -> Expr {
    array.index(&Expr::usize(position))
}

#[test]
fn elements_that_casts_have_shifted_are_not_aligned() {
    assert_kept(1, &[0, 8], |b| {
        let x = b.slice(Type::from(U32).array(4), Space::ReadOnly);
        let words = b.declare(x.data.cast(Type::from(U32).pointer(Space::ReadOnly)));
        let shifted = b.declare(at(&words, 1).address().cast(x.data.ty().clone()));
        let element = shifted.index(&thread());
        b.declare(at(&element, 0).binary(Add, &at(&element, 1)));
    });
}

#[test]
fn threads_that_divide_an_element_write_only_their_own_parts() {
    assert_kept(1, &[0, 1], |b| {
        let row = Type::from(U32).array(BLOCK as usize);
        let element = at(&b.slice(structure([row.clone(), row]), Space::Global).data, 0);
        for part in [0, 1].map(|field| element.field(field).index(&thread())) {
            b.assign(&part, part.binary(Add, &Expr::int(U32, 1)));
        }
    });
}

#[test]
fn a_field_is_not_loaded_before_the_variables_of_its_index_are_declared() {
    assert_kept(1, &[0, 2], |b| {
        let x = b.slice(structure([U32.into(), U32.into()]), Space::Global);
        for field in 0..2 {
            let is_late = b.declare(thread().binary(Gt, &Expr::usize(1)));
            let part = x.data.index(&is_late.cast(U64)).field(field);
            b.declare(thread().binary(Ne, &Expr::usize(0)).select(&part, &Expr::int(U32, 0)));
        }
    });
}

#[test]
fn a_field_is_not_loaded_before_its_array_is_overwritten() {
    assert_kept(1, &[0, 1], |b| {
        let out = b.slice(U32, Space::Global);
        let var = b.variable(structure([U32.into(), U32.into()]).array(2));
        b.push(Stmt::Let(var, Init::Zero));
        let array = b.kernel.place(var);
        b.assign(&at(&array, 0).field(1), Expr::int(U32, 7));
        let element = at(&b.declare(at(&array, 0).address()), 0);
        let load = |field| thread().binary(Eq, &Expr::usize(0)).select(&element.field(field), &Expr::int(U32, 0));
        b.declare(load(0));
        b.assign(&array, Expr::word(array.ty().clone(), 0));
        b.store(&out, &Expr::usize(0), load(1));
    });
}

#[test]
fn a_replay_saves_no_variable_of_a_branch_that_it_drops() {
    assert_kept(1, &[0, 8, 0, 4, 1], |b| {
        let [keys, x] = [(); 2].map(|()| b.slice(U64, Space::ReadOnly));
        let is_on = b.parameter(Bool, ParameterSource::Value);
        b.when(is_on.not(), vec![Stmt::Return]);
        b.count_to(keys.len.clone(), |b, i| {
            let key = b.load(&keys, &i);
            let key = b.declare(key);
            b.load(&x, &key);
            let never = b.nested(|b| {
                let next = b.declare(key.clone());
                b.assign(&next, next.binary(Add, &key));
                b.assign(&key, next);
            });
            b.when(is_on.not(), never);
        });
    });
}

/// The launch is asked only for the alignment of the slices that are runs before the proof.
#[test]
fn a_look_up_that_the_proof_makes_a_run_may_be_misaligned() {
    let len = LEAST_THREADS as u64;
    assert_kept(LEAST_THREADS / BLOCK as usize, &[0, len, 4, len, 0, len], |b| {
        let (keys, x) = (b.slice(U8, Space::ReadOnly), b.slice(U32, Space::ReadOnly));
        let (y, i) = (b.slice(U32, Space::Global), b.declare(b.global_index()));
        let is_inside = i.binary(Lt, &y.len);
        let then = b.nested(|b| {
            let key = b.load(&keys, &i).cast(U64);
            let key = b.declare(key);
            b.when(is_inside.clone(), vec![Stmt::Assign { place: key.clone(), value: i.clone() }]);
            let value = b.load(&x, &key);
            b.store(&y, &i, value);
        });
        b.when(is_inside, then);
    });
}

#[test]
fn runs_at_several_offsets_are_merged_if_all_line_up() {
    let mut b = KernelBuilder::new([BLOCK, 1, 1]);
    let y = b.slice(U32, Space::Global);
    let offsets = [(); 3].map(|()| b.parameter(U64, ParameterSource::Value));
    let index = offsets.iter().fold(b.global_index(), |index, offset| index.binary(Add, offset));
    b.store(&y, &index, Expr::int(U32, 1));
    let kernel = b.finish();
    let lanes = |last_offset| {
        let words = [0, 1 << 30, 4, 8, last_offset];
        let launch = TestLaunch { grid: [LEAST_THREADS as u32, 1, 1], ..TestLaunch::one_block(&words) };
        apply(&kernel, &launch.prove(&Prover::new(&kernel))).lanes
    };
    assert_eq!([12, 13].map(lanes), [4, 1]);
}

/// A `#[constant]` is data, but no variable of the body, so an index that has one resembles a closed form.
#[test]
fn a_run_lies_in_a_parameter() {
    let mut b = KernelBuilder::new([BLOCK, 1, 1]);
    let (x, y) = (b.slice(U32, Space::ReadOnly), b.slice(U32, Space::Global));
    let var = b.variable_in(U64, Space::Constant);
    b.kernel.constants.push(ConstantData { var, contents: ConstantContents::Argument(2) });
    let part = b.declare(at(&x.data, 1).address());
    let index = b.kernel.place(var).binary(Mul, &Expr::usize(4)).binary(Add, &thread());
    b.assign(&y.data.index(&b.global_index()), part.index(&index));
    let plan = crate::compile::merge::plan(&b.finish()).expect("`y` is a run");
    assert_eq!(Vec::from_iter(plan.runs.iter().map(|run| Some(run.slice()))), [y.data.as_var()]);
}
