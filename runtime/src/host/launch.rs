//! The builder that calling a kernel gives.

use super::argument::Argument;
use super::report::{self, Report};
use super::request::{Grid, Kernel, Request};
use super::state::{HasBlock, HasGrid, HasLengths, NeedsLength, NextArray, NoBlock, NoGrid, Ready, RowsAndColumns};
use super::{Device, Dimensions};
use crate::{Profile, Result};
use std::marker::PhantomData;

/// A kernel with its `N` arguments, on its way to a device. Calling a `#[kernel]` on the host gives one.
///
/// `G`, `B` and `D` say whether the grid, the block and the sizes of the dynamic shared arrays were given. Each is
/// [`Ready`] once it was.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel]
/// fn double(x: &mut [u32]) {
///     let i = thread::global_idx().x;
///     if i < x.len() {
///         x[i] *= 2;
///     }
/// }
///
/// # fn main() -> warpsmith::Result<()> {
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[1, 2, 3])?;
/// double(&mut x).threads(3).block(128).run(&dev)?;
/// assert_eq!(x.to_vec()?, [2, 4, 6]);
/// # Ok(()) }
/// ```
#[must_use = "a kernel does nothing until `.run(&dev)` or `.launch(&dev)`"]
pub struct Launch<'a, const N: usize, G = Ready, B = Ready, D = Ready> {
    request: Request,
    arguments: [Argument<'a>; N],
    state: PhantomData<(G, B, D)>,
}

/// Starts a launch of `kernel`.
#[inline]
pub fn launch<const N: usize, D>(kernel: Kernel, arguments: [Argument<'_>; N]) -> Launch<'_, N, NoGrid, NoBlock, D> {
    Launch { request: Request::new(kernel), arguments, state: PhantomData }
}

impl<'a, const N: usize, G, B, D> Launch<'a, N, G, B, D> {
    #[inline]
    fn advance<G2, B2, D2>(self) -> Launch<'a, N, G2, B2, D2> {
        Launch { request: self.request, arguments: self.arguments, state: PhantomData }
    }

    /// Sets the number of blocks. An empty grid does nothing and succeeds.
    #[inline]
    pub fn grid(mut self, blocks: impl Dimensions) -> Launch<'a, N, Ready, B, D> {
        self.request.grid = Grid::Blocks(blocks.dimensions());
        self.advance()
    }

    /// Sets the grid to at least this many threads along each axis, rounded up to whole blocks.
    #[inline]
    pub fn threads(mut self, threads: impl Dimensions) -> Launch<'a, N, Ready, B, D> {
        self.request.grid = Grid::Threads(threads.dimensions());
        self.advance()
    }

    /// Sets the number of threads in a block. The size is compiled in, so each is an instance of its own.
    ///
    /// The launch is refused if the size is 0, or differs from one that `#[kernel(block = ..)]` fixes.
    #[inline]
    pub fn block(mut self, threads: impl Dimensions) -> Launch<'a, N, G, Ready, D> {
        self.request.set_block(threads.dimensions());
        self.advance()
    }

    /// Sizes the next dynamic shared array, in elements: `len`, or `[rows, cols]` for `shared::dynamic_2d`.
    #[inline]
    pub fn dynamic_shared(mut self, shape: D::Shape) -> Launch<'a, N, G, B, D::Rest>
    where
        D: NextArray + NeedsLength,
    {
        self.request.dynamic.push(shape.rows_and_columns());
        self.advance()
    }

    /// Launches, waits, and returns any fault, also one of an earlier [`launch`](Self::launch).
    #[inline]
    pub fn run(mut self, device: &Device) -> Result<()>
    where
        G: HasGrid,
        B: HasBlock,
        D: HasLengths,
    {
        device.submit(&self.request, &mut self.arguments, true)
    }

    /// Only enqueues. A fault comes out of the next [`Device::sync`], `run` or `to_vec`.
    ///
    /// The arguments may be dropped meanwhile.
    #[inline]
    pub fn launch(mut self, device: &Device) -> Result<()>
    where
        G: HasGrid,
        B: HasBlock,
        D: HasLengths,
    {
        device.submit(&self.request, &mut self.arguments, false)
    }

    /// Runs on a simulator, and reports bank conflicts and uncoalesced accesses by source line.
    pub fn profile(mut self, simulator: &Device) -> Result<Profile>
    where
        G: HasGrid,
        B: HasBlock,
        D: HasLengths,
    {
        simulator.profile(&self.request, &mut self.arguments)
    }

    /// The CUDA C for this launch, without the checks that its sizes prove needless. Needs neither a GPU nor CUDA.
    pub fn cuda_source(self) -> Result<String>
    where
        G: HasGrid,
        B: HasBlock,
        D: HasLengths,
    {
        report::cuda_source(&self.request, &self.arguments)
    }

    /// Compiles this launch for an architecture such as `"sm_90"`. Needs NVRTC, but no GPU.
    pub fn compile_for(self, architecture: &str) -> Result<Report>
    where
        G: HasGrid,
        B: HasBlock,
        D: HasLengths,
    {
        report::compile_for(&self.request, &self.arguments, architecture)
    }
}
