//! Pieces of CUDA C that the tree calls: built-ins, and the bodies that users write themselves.

use super::{Scalar, Type};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Native {
    /// Natives of one name and different parameter types are overloads.
    pub name: String,
    /// Scalars and pointers.
    pub parameters: Vec<(String, Type)>,
    pub result: Option<Scalar>,
    pub code: Code,
    /// Natives that the code calls by their names.
    pub needs: Vec<Arc<Native>>,
    pub effect: Effect,
    pub orders: Orders,
    /// Static shared memory that the code declares.
    pub shared_bytes: usize,
    /// What it computes from its one unsigned argument, if the analysis can follow that.
    pub meaning: Option<BitOp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitOp {
    CountOnes,
    LeadingZeros,
    Reverse,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Code {
    /// CUDA has a function of this name already.
    Provided,
    /// The statements of a function, not indented.
    Body(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the arguments alone.
    None,
    /// Reads or writes through its pointers, and through nothing else. So do fences and users' own CUDA C.
    Memory,
    /// An atomic on its first argument, on which a loop may wait for another thread.
    Atomic,
    /// Other threads wait for this one to get here.
    Collective,
}

/// How a native orders the accesses of several threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orders {
    Nothing,
    /// A fence, which orders them through atomics.
    Fence,
    /// A barrier for some lanes of a warp.
    Lanes,
    /// A barrier for the whole block, whose threads all get one result.
    Block,
    /// A user's own CUDA C, which may hold atomics and barriers.
    Unknown,
}

impl Native {
    pub fn new(name: &str, parameters: &[(&str, Type)], result: Option<Scalar>, effect: Effect, code: Code) -> Self {
        let parameters = parameters.iter().map(|(name, ty)| (name.to_string(), ty.clone())).collect();
        Self {
            name: name.into(),
            parameters,
            result,
            code,
            needs: Vec::new(),
            effect,
            orders: Orders::Nothing,
            shared_bytes: 0,
            meaning: None,
        }
    }

    /// A barrier for the whole block.
    pub fn over_block(name: &str, parameters: &[(&str, Type)], result: Option<Scalar>, code: Code) -> Self {
        Self { orders: Orders::Block, ..Self::new(name, parameters, result, Effect::Collective, code) }
    }
}
