//! What a launch asks for, apart from its arguments.

use crate::sim::Frame;
use smallvec::SmallVec;
use std::any::TypeId;

/// A `#[kernel]` with its generics filled in.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    pub(in crate::host) id: TypeId,
    pub(in crate::host) name: &'static str,
    pub(in crate::host) describe: fn(),
    pub(in crate::host) simulate: fn(&Frame),
    pub(in crate::host) panics_abort: bool,
}

impl Kernel {
    /// `Marker` is a type that only this kernel with these generics has. The kernel's crate tells `panics_abort`, since
    /// a program that aborts may link a warpsmith that was compiled to unwind.
    #[inline]
    pub fn new<Marker: 'static>(name: &'static str, describe: fn(), simulate: fn(&Frame), panics_abort: bool) -> Self {
        Self {
            id: TypeId::of::<Marker>(),
            name,
            describe,
            simulate,
            panics_abort: panics_abort || cfg!(panic = "abort"),
        }
    }
}

pub(in crate::host) struct Request {
    pub kernel: Kernel,
    pub grid: Grid,
    pub block: Block,
    pub dynamic: Shapes,
}

#[derive(Clone, Copy)]
pub(in crate::host) enum Grid {
    Blocks([usize; 3]),
    Threads([usize; 3]),
}

#[derive(Clone, Copy)]
pub(in crate::host) enum Block {
    Missing,
    Size([usize; 3]),
    /// A size was given, by the kernel or the launch, and then another.
    Conflict([usize; 3], [usize; 3]),
}

impl Request {
    #[inline]
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, grid: Grid::Blocks([0; 3]), block: Block::Missing, dynamic: Shapes::new() }
    }

    #[inline]
    pub fn set_block(&mut self, size: [usize; 3]) {
        match self.block {
            Block::Missing => self.block = Block::Size(size),
            Block::Size(first) if first != size => self.block = Block::Conflict(first, size),
            _ => {}
        }
    }

    /// Appends words that differ between any two requests for one kernel of which one is valid.
    #[inline]
    pub fn write_sizes(&self, words: &mut Vec<usize>) {
        let (Grid::Blocks([x, y, z]) | Grid::Threads([x, y, z])) = self.grid;
        let [bx, by, bz] = if let Block::Size(size) = self.block { size } else { [0; 3] };
        words.extend([matches!(self.grid, Grid::Threads(_)).into(), x, y, z, bx, by, bz]);
        words.extend(self.dynamic.as_slice().iter().flatten());
    }
}

/// The `[len, 1]` or `[rows, cols]` of each dynamic array. The first few take no allocation.
pub(in crate::host) type Shapes = SmallVec<[[usize; 2]; 8]>;
