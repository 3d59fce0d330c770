//! The `__constant__` variables of a variant that the host fills.

use crate::compile::emit;
use crate::compile::ir::{ConstantContents, Kernel, StaticId};
use crate::host::data_bytes::DataBytes;

pub(in crate::host) struct Symbol {
    /// The name in the CUDA C.
    pub name: String,
    pub from: FilledFrom,
    pub data_bytes: DataBytes,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::host) enum FilledFrom {
    /// A `#[constant]` static.
    Static(StaticId),
    /// The `#[constant]` argument at this position.
    Argument(usize),
}

impl FilledFrom {
    fn of(contents: &ConstantContents) -> Option<Self> {
        match *contents {
            ConstantContents::Static(id) => Some(Self::Static(id)),
            ConstantContents::Argument(argument) => Some(Self::Argument(argument)),
            ConstantContents::Table(_) => None,
        }
    }
}

impl Symbol {
    /// The symbols of `module`, which was emitted from `kernel`. Symbols without bytes are left out.
    pub fn all_of(module: &emit::Module, kernel: &Kernel) -> Vec<Self> {
        let symbol = |(name, contents): &(String, ConstantContents)| {
            let from = FilledFrom::of(contents)?;
            let data = kernel.constants.iter().find(|data| FilledFrom::of(&data.contents) == Some(from))?;
            let ty = &kernel.variable(data.var).ty;
            (ty.size() > 0).then(|| Self { name: name.clone(), from, data_bytes: DataBytes::of(ty) })
        };
        module.constants.iter().filter_map(symbol).collect()
    }
}
