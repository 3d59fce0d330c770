//! Pieces of CUDA C that several built-ins use.

use crate::compile::ir::Scalar;

pub(super) fn thread_count(block: [u32; 3]) -> u32 {
    block.iter().product()
}

/// The C for the thread's linear number in its block. Each 32 consecutive numbers form a warp.
pub(super) fn thread_number([x, y, z]: [u32; 3]) -> String {
    match (y, z) {
        (1, 1) => "threadIdx.x".into(),
        (_, 1) => format!("threadIdx.x + {x} * threadIdx.y"),
        _ => format!("threadIdx.x + {x} * (threadIdx.y + {y} * threadIdx.z)"),
    }
}

pub(super) fn is_half(ty: Scalar) -> bool {
    matches!(ty, Scalar::F16 | Scalar::Bf16)
}

/// The C that casts `value` from the type `from` to the type `to`.
pub(super) fn cast(value: &str, from: Scalar, to: Scalar) -> String {
    if from == to { value.into() } else { format!("({}) {value}", to.c_name()) }
}
