//! A launch that is lowered and within a device's limits, and the parameters that its CUDA C takes.

use super::argument::Argument;
use super::instance::{Instance, Values};
use super::instances::{self, Key};
use super::request::Request;
use super::{Properties, limits};
use crate::cuda::Geometry;
use crate::ir::Source;
use crate::lower::Binding;
use crate::{Result, sim};
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;

/// Each dynamic array starts at a multiple of this, so that wide accesses are aligned.
const DYNAMIC_ALIGNMENT: usize = 16;

/// The lists that a launch fills. A thread keeps its own, so that a warm launch allocates nothing.
#[derive(Default)]
pub(super) struct Scratch {
    pub bindings: Vec<Binding>,
    pub inputs: Vec<sim::Input>,
    pub parameters: Parameters,
    pub key: Vec<u8>,
}

impl Scratch {
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static SPARE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
        let mut scratch = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        scratch.inputs.clear();
        let result = work(&mut scratch);
        // A thread that is ending has no use for it.
        let _ = SPARE.try_with(|spare| spare.set(Some(scratch)));
        result
    }
}

pub(super) struct Plan<'a> {
    pub request: &'a Request,
    pub instance: Arc<Instance>,
    pub geometry: Geometry,
}

impl<'a> Plan<'a> {
    /// `bindings` is scratch space.
    pub fn new(
        request: &'a Request,
        arguments: &[Argument],
        device: &Properties,
        bindings: &mut Vec<Binding>,
    ) -> Result<Self> {
        let block = limits::block(request)?;
        let grid = limits::grid(request, block)?;
        bindings.clear();
        bindings.extend(arguments.iter().map(Argument::binding));
        let key = Key { kernel: request.kernel.id, block, bindings: std::mem::take(bindings) };
        let instance = instances::get(&request.kernel, &key)?;
        *bindings = key.bindings;

        let mut plan = Self { request, instance, geometry: Geometry { grid, block, dynamic_shared_bytes: 0 } };
        let dynamic_shared = plan.dynamic_arrays().last().map_or(0, |bytes| bytes.end);
        limits::memory(&plan.instance, dynamic_shared, device)?;
        plan.geometry.dynamic_shared_bytes = dynamic_shared as u32;
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.geometry.grid == [0; 3]
    }

    /// The bytes of each dynamic array, in numbers wide enough for any request.
    fn dynamic_arrays(&self) -> impl Iterator<Item = std::ops::Range<u128>> {
        let arrays = self.instance.kernel.dynamic.iter().zip(self.request.dynamic.as_slice());
        arrays.scan(0u128, |end, (array, &[rows, columns])| {
            let align = array.element.align().max(DYNAMIC_ALIGNMENT) as u128;
            let start = end.checked_next_multiple_of(align).unwrap_or(u128::MAX);
            *end = (rows as u128 * columns as u128).saturating_mul(array.element.size() as u128).saturating_add(start);
            Some(start..*end)
        })
    }
}

/// Where each parameter of a launch lies.
#[derive(Default)]
pub(super) struct Parameters {
    /// Holds those that are no argument's own value.
    words: Vec<u64>,
    pointers: Vec<*const u8>,
}

impl Parameters {
    /// # Safety
    ///
    /// `inputs` must be those of the arguments that the plan was made for, which must outlive every use of `self`.
    pub unsafe fn fill(&mut self, plan: &Plan, inputs: &[sim::Input]) -> Values<'_> {
        let parameters = &plan.instance.kernel.parameters;
        self.words.resize(parameters.len() + 2, 0);
        self.pointers.clear();
        for (index, parameter) in parameters.iter().enumerate() {
            let pointer = match parameter.source {
                Source::Value(argument) => data(&inputs[argument]),
                Source::Pointer(argument) => self.store(index, data(&inputs[argument]).expose_provenance()),
                Source::Length(argument) => self.store(index, len(&inputs[argument])),
                Source::DynamicExtent { array, axis } => {
                    self.store(index, plan.request.dynamic.as_slice()[array][axis])
                }
                Source::DynamicOffset(array) => {
                    self.store(index, plan.dynamic_arrays().nth(array).map_or(0, |bytes| bytes.start as usize))
                }
            };
            self.pointers.push(pointer);
        }
        // An empty grid is never launched, but its source may be asked for.
        let grid = plan.geometry.grid.map(|blocks| blocks.max(1));
        // SAFETY: a value has its argument's type, and every other parameter is a word.
        unsafe { Values::new(grid, &self.pointers) }
    }

    fn store(&mut self, index: usize, word: usize) -> *const u8 {
        assert!(index < self.words.len());
        // SAFETY: the index is in bounds. A reference to the words would invalidate the pointers to them so far.
        unsafe {
            let slot = self.words.as_mut_ptr().add(index);
            slot.write(word as u64);
            slot.cast()
        }
    }

    /// The list that `cuLaunchKernel` takes. Follows [`fill`](Self::fill), once.
    pub fn finish(&mut self, channel: u64, tag: u32) -> &mut [*mut c_void] {
        for word in [channel as usize, tag as usize] {
            let pointer = self.store(self.pointers.len(), word);
            self.pointers.push(pointer);
        }
        // SAFETY: all thin pointers have one layout.
        unsafe { std::slice::from_raw_parts_mut(self.pointers.as_mut_ptr().cast(), self.pointers.len()) }
    }
}

pub(super) fn data(input: &sim::Input) -> *const u8 {
    match *input {
        sim::Input::Value(value) => value,
        sim::Input::Slice { data, .. } => data,
    }
}

fn len(input: &sim::Input) -> usize {
    if let sim::Input::Slice { len, .. } = *input { len } else { 1 }
}
