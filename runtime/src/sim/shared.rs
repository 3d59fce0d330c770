//! The shared arrays of a block.

use super::Allocation;
use crate::ir::Type;
use std::alloc::Layout;

/// A declaration of an array, within one instance of a function.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    instance: u64,
    pub(super) number: u32,
    pub(super) name: &'static str,
}

impl Site {
    #[inline(always)]
    pub const fn new(instance: u64, number: u32, name: &'static str) -> Self {
        Self { instance, number, name }
    }
}

pub(crate) struct SharedRequest<'a> {
    pub site: Site,
    pub dynamic: bool,
    pub shape: &'a [usize],
    pub len: usize,
    pub element: Layout,
    pub layout: fn() -> Type,
}

pub(super) struct SharedArray {
    key: Key,
    pub memory: Allocation,
}

/// The size is a part of it so that no mistake in a site can hand out too little memory.
type Key = (u64, u32, bool, usize, Layout);

impl SharedRequest<'_> {
    fn key(&self) -> Key {
        (self.site.instance, self.site.number, self.dynamic, self.len, self.element)
    }
}

impl SharedArray {
    pub fn new(request: &SharedRequest) -> Self {
        Self { key: request.key(), memory: Allocation::zeroed(request.element, request.len) }
    }

    pub fn answers(&self, request: &SharedRequest) -> bool {
        self.key == request.key()
    }
}
