//! The effects that built-ins state, on which the simulator, the transforms and `emit` rely.

use super::{atomic, block, fence, warp};
use crate::compile::input::{Builtin, Callee};
use crate::compile::ir::{Effects, FenceScope, Meeting, Scalar};
use crate::reflect::Function;

fn effects<Marker: Function>() -> Effects {
    match Marker::callee() {
        Callee::Builtin(Builtin::Native(native) | Builtin::OnElement(native)) => native([64, 1, 1]).effects,
        Callee::Builtin(Builtin::OnEachWord(_, native)) => native([64, 1, 1], Scalar::U32).effects,
        _ => panic!("the built-in has no CUDA C"),
    }
}

#[test]
fn a_fence_states_its_scope() {
    assert_eq!(effects::<fence::Block>(), Effects::fence(FenceScope::Block));
    assert_eq!(effects::<fence::Device>(), Effects::fence(FenceScope::Device));
}

#[test]
fn a_collective_states_who_meets() {
    let of_the_block = [effects::<block::Barrier>(), effects::<block::Count>(), effects::<block::Sum<f32>>()];
    assert_eq!(of_the_block, [Effects::meeting(Meeting::BlockBarrier); 3]);
    let warp_barriers = [effects::<warp::Barrier>(), effects::<warp::MaskedBarrier>()];
    assert_eq!(warp_barriers, [Effects::meeting(Meeting::WarpBarrier); 2]);
    let exchanges = [effects::<warp::Shuffle<u8>>(), effects::<warp::MaskedBallot>(), effects::<warp::Sum<u32>>()];
    assert_eq!(exchanges, [Effects::meeting(Meeting::WarpExchange); 3]);
}

#[test]
fn an_atomic_states_whether_it_reads_and_writes() {
    let atomics = [effects::<atomic::Load<u32>>(), effects::<atomic::Store<u32>>(), effects::<atomic::Add<u8>>()];
    let stated = atomics.map(|effects| (effects.is_atomic, effects.reads, effects.writes));
    assert_eq!(stated, [(true, true, false), (true, false, true), (true, true, true)]);
}
