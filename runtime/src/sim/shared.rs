//! The shared arrays of a block. A declaration gives a thread the first of its arrays that the thread does not own.

use super::HeapBytes;
use super::machine::{self, Machine};
use super::region::{RegionKind, WatchedRegion};
use crate::compile::ir::{SHARED_ALIGN, Type};
use std::alloc::Layout;
use std::cell::Cell;
use std::rc::Rc;

/// A declaration of an array, within one instance of a function.
#[derive(Clone, Copy, Debug)]
pub struct ArraySite {
    instance: u64,
    pub(super) number: u32,
    pub(super) name: &'static str,
}

impl ArraySite {
    /// # Safety
    ///
    /// Only device code may declare an array with this site, and no declaration of another type may have the same
    /// numbers.
    #[inline(always)]
    pub const unsafe fn new(instance: u64, number: u32, name: &'static str) -> Self {
        Self { instance, number, name }
    }
}

/// Where an array's shape comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sizing {
    Constant,
    Given,
    Computed,
}

pub(crate) struct SharedRequest<'a> {
    pub site: ArraySite,
    pub sizing: Sizing,
    pub shape: &'a [usize],
    pub len: usize,
    pub element: Layout,
    pub layout: fn() -> Type,
}

pub(super) struct SharedArray {
    key: ArrayKey,
    memory: HeapBytes,
    /// For each thread of the block, whether it owns the array.
    owners: Box<[Cell<bool>]>,
}

/// One thread's hold on a shared array, which ends where Rust drops the array. The memory lasts at least as long as the
/// hold, so an array that reaches host code stays valid.
pub(crate) struct Ownership {
    array: Rc<SharedArray>,
    thread: usize,
}

impl Drop for Ownership {
    fn drop(&mut self) {
        self.array.owners[self.thread].set(false);
    }
}

/// Identifies the declaration that an array belongs to. It holds the size too, so that even two sites with equal
/// numbers cannot hand out too little memory.
#[derive(Clone, Copy, PartialEq)]
struct ArrayKey {
    instance: u64,
    number: u32,
    sizing: Sizing,
    shape: [usize; 3],
    element: Layout,
    /// What [`SizedArrays::identify`](super::sized::SizedArrays::identify) gave.
    twin: Option<usize>,
}

impl SharedRequest<'_> {
    /// The shape, filled up with ones.
    pub(super) fn three_axes(&self) -> [usize; 3] {
        std::array::from_fn(|axis| self.shape.get(axis).copied().unwrap_or(1))
    }
}

/// The block's memory for an array. Gives `None` outside a launch, and also in a panic hook, which is host code.
#[track_caller]
pub(crate) fn shared_array(request: &SharedRequest) -> Option<(*mut u8, Ownership)> {
    if std::thread::panicking() {
        return None;
    }
    match machine::with(|machine| machine.free_array(request).map(|position| machine.own(position)))? {
        Ok(array) => Some(array),
        Err(problem) => super::fault(format_args!("{problem}")),
    }
}

impl Machine {
    fn key_of(&self, request: &SharedRequest) -> Result<ArrayKey, String> {
        let SharedRequest { site: ArraySite { instance, number, .. }, sizing, element, .. } = *request;
        let twin = match sizing {
            Sizing::Computed => self.sized.identify(request, &self.block.threads[self.thread].calls)?,
            Sizing::Constant | Sizing::Given => None,
        };
        Ok(ArrayKey { instance, number, sizing, shape: request.three_axes(), element, twin })
    }

    /// The position of the array that the thread gets. It is an error to need more arrays than lowering found.
    fn free_array(&mut self, request: &SharedRequest) -> Result<usize, String> {
        let (key, name, arrays) = (self.key_of(request)?, request.site.name, &self.block.shared);
        if let Some(free) = arrays.iter().position(|array| array.key == key && !array.owners[self.thread].get()) {
            return Ok(free);
        }
        let namesakes = self.kernel.shared.iter().filter(|array| self.kernel.variable(array.var).name == name).count();
        if arrays.iter().filter(|array| array.key == key).count() >= namesakes.max(1) {
            // Before the edition of 2024, the temporaries of a block's last expression outlive the block.
            return Err(format!(
                "a temporary still owns an earlier `{name}` here, which a GPU would have dropped: give it a `let`"
            ));
        }
        let memory = HeapBytes::aligned(request.element, request.len, SHARED_ALIGN);
        let region = WatchedRegion::new(memory.start(), RegionKind::Shared, name, request.shape, (request.layout)());
        self.block.regions.push(region.for_casts(self.watch.narrowest_cast));
        let owners = self.block.threads.iter().map(|_| Cell::new(false)).collect();
        self.block.shared.push(Rc::new(SharedArray { key, memory, owners }));
        Ok(self.block.shared.len() - 1)
    }

    fn own(&self, position: usize) -> (*mut u8, Ownership) {
        let array = self.block.shared[position].clone();
        array.owners[self.thread].set(true);
        (array.memory.start(), Ownership { array, thread: self.thread })
    }
}
