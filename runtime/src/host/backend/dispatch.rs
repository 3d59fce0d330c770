//! A launch of CUDA C, ready for a back end.

use crate::compile::ir::Passed;
use crate::cuda::Geometry;
use crate::host::cache::variant::Variant;
use std::ptr;
use std::sync::Arc;

/// All that a back end needs to run the CUDA C of a launch.
pub(in crate::host) struct Dispatch<'a> {
    pub geometry: Geometry,
    pub variant: &'a Arc<Variant>,
    pub inputs: &'a [Passed],
    /// Where each parameter of the CUDA C lies, but for the channel and the tag.
    pub parameters: &'a mut Vec<*const u8>,
}

impl Dispatch<'_> {
    /// The list that `cuLaunchKernel` takes, given the address of the channel. May be called once.
    #[inline]
    pub fn driver_parameters<'a>(&'a mut self, channel: &'a u64) -> &'a mut [*mut std::ffi::c_void] {
        self.parameters.extend([ptr::from_ref(channel).cast(), ptr::from_ref(&self.variant.tag).cast()]);
        // SAFETY: all thin pointers have one layout.
        unsafe { std::slice::from_raw_parts_mut(self.parameters.as_mut_ptr().cast(), self.parameters.len()) }
    }
}
