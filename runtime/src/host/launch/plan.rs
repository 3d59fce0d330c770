//! What follows from the sizes of a launch, once it is lowered and within a device's limits.

use super::argument::Argument;
use super::limits;
use super::request::Request;
use crate::compile::ir::Source;
use crate::cuda::Geometry;
use crate::host::Properties;
use crate::host::cache::instance::{Instance, Values};
use crate::host::cache::instances::{self, Key};
use crate::host::cache::variant::Variant;
use crate::{Result, sim};
use std::ptr;
use std::sync::Arc;

/// Each dynamic array starts at a multiple of this, so that wide accesses are aligned.
const DYNAMIC_ALIGNMENT: usize = 16;

pub(in crate::host) struct Plan {
    pub instance: Arc<Instance>,
    pub geometry: Geometry,
    /// Where the last dynamic array ends.
    pub dynamic_bytes: usize,
    /// Where each dynamic array starts, in bytes.
    offsets: Vec<usize>,
}

impl Plan {
    pub fn new(request: &Request, arguments: &[Argument], device: &Properties) -> Result<Self> {
        let block = limits::block(request)?;
        let grid = limits::grid(request, block)?;
        let bindings = arguments.iter().map(Argument::binding).collect();
        let instance = instances::get(&request.kernel, Key { kernel: request.kernel.id, block, bindings })?;

        // Wide enough to say what any launch asks for.
        let (mut offsets, mut end) = (Vec::new(), 0u128);
        for (array, &[rows, columns]) in instance.kernel.dynamic.iter().zip(request.dynamic.as_slice()) {
            let align = array.element.align().max(DYNAMIC_ALIGNMENT) as u128;
            let start = end.checked_next_multiple_of(align).unwrap_or(u128::MAX);
            end = (rows as u128 * columns as u128).saturating_mul(array.element.size() as u128).saturating_add(start);
            offsets.push(start as usize);
        }
        limits::memory(&instance, end, device)?;
        // An atomic on a small type uses the whole word around its element. Every limit is a number of words.
        let total = instance.memory.shared + end as usize;
        let padding = total.next_multiple_of(size_of::<u32>()) - total;
        let geometry = Geometry { grid, block, dynamic_shared_bytes: end as u32 + padding as u32 };
        Ok(Self { instance, geometry, dynamic_bytes: end as usize, offsets })
    }

    pub fn is_empty(&self) -> bool {
        self.geometry.grid == [0; 3]
    }

    /// Replaces `pointers` with where each parameter of the CUDA C lies, but for the channel and the tag.
    ///
    /// # Safety
    ///
    /// `request` and `inputs` must be those of a launch with this plan, and its arguments must outlive `'a`.
    #[inline]
    pub unsafe fn parameters<'a>(
        &'a self,
        request: &'a Request,
        inputs: &'a [sim::Input],
        pointers: &'a mut Vec<*const u8>,
    ) -> Values<'a> {
        let locate = |source| match source {
            Source::Value(argument) => data(&inputs[argument]),
            Source::Pointer(argument) | Source::Length(argument) => match &inputs[argument] {
                sim::Input::Slice { data, .. } if source == Source::Pointer(argument) => ptr::from_ref(data).cast(),
                sim::Input::Slice { len, .. } => ptr::from_ref(len).cast(),
                sim::Input::Value(_) => unreachable!("only a slice has a pointer and a length"),
            },
            Source::DynamicExtent { array, axis } => ptr::from_ref(&request.dynamic.as_slice()[array][axis]).cast(),
            Source::DynamicOffset(array) => ptr::from_ref(&self.offsets[array]).cast(),
        };
        pointers.clear();
        pointers.extend(self.instance.kernel.parameters.iter().map(|parameter| locate(parameter.source)));
        // SAFETY: a value has its argument's type, and every other parameter is a word.
        unsafe { Values::new(self.geometry.grid, pointers) }
    }
}

/// All that a back end needs to run the CUDA C of a launch.
pub(in crate::host) struct Dispatch<'a> {
    pub geometry: Geometry,
    pub variant: &'a Arc<Variant>,
    pub inputs: &'a [sim::Input],
    /// As [`Plan::parameters`] left them.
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

/// Where a value or a slice's first element lies.
pub(in crate::host) fn data(input: &sim::Input) -> *const u8 {
    match *input {
        sim::Input::Value(value) => value,
        sim::Input::Slice { data, .. } => data,
    }
}
