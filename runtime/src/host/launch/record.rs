//! Turns a launch into a step of a recording, which owns all that it needs but for its buffers.

use super::ahead::ReadyLaunch;
use super::argument::Argument;
use super::plan::Plan;
use super::request::Request;
use super::simulate::simulate;
use crate::compile::ir::Passed;
use crate::host::Device;
use crate::host::backend::executor::execute;
use crate::host::backend::gpu_graph::Node;
use crate::host::backend::queue::Backend;
use crate::host::device::not_in_a_recording;
use crate::host::memory::recording::{Recording, Step};
use crate::{Result, sim};
use std::mem::MaybeUninit;

impl Device {
    pub(super) fn record_launch(
        &self,
        recording: &Recording,
        request: &Request,
        arguments: &[Argument],
        wait: bool,
    ) -> Result<()> {
        if wait {
            return Err(not_in_a_recording("`.run(..)`, which waits where `.launch(..)` does not,"));
        }
        let regions = || arguments.iter().filter_map(Argument::region);
        recording.check(regions())?;
        let step = self.make_ready(request, arguments)?.map(|ready| self.step(ready, arguments)).transpose()?;
        recording.add(step, regions())
    }

    fn step(&self, ReadyLaunch { request, inputs, prepared }: ReadyLaunch, arguments: &[Argument]) -> Result<Step> {
        let Backend::Simulator(stream) = &self.queue.backend else {
            return Ok(Step::Gpu(Node::Launch(prepared.expect("a GPU prepares every launch"))));
        };
        let (queue, mut executed) = (self.queue.clone(), stream.executor().zip(prepared));
        let plan = Plan::new(&request, arguments, &queue.common.properties, queue.common.settings()?)?;
        let statics = queue.common.statics.snapshot();
        // SAFETY: the inputs are those of the arguments.
        let owned = unsafe { OwnedInputs::new(arguments, inputs) };
        Ok(Step::Simulated(Box::new(move || {
            let (_stacks, inputs) = (plan.reserve_stacks(), owned.inputs());
            // SAFETY: all of this is one launch's, in host memory. The caller of a step vouches for the buffers.
            unsafe {
                match &mut executed {
                    Some((executor, prepared)) => execute(*executor, prepared, inputs),
                    None => simulate(&queue, &statics, &request, &plan, inputs, sim::run),
                }
            }
        })))
    }
}

/// The inputs of a launch, with copies of all that lay in host memory.
struct OwnedInputs {
    inputs: Vec<Passed>,
    _copies: Vec<Vec<MaybeUninit<u8>>>,
}

// SAFETY: the inputs lead to the copies, which hold `DeviceCopy` values, and to buffers.
unsafe impl Send for OwnedInputs {}

impl OwnedInputs {
    /// # Safety
    ///
    /// Each input must be where its argument lies.
    unsafe fn new(arguments: &[Argument], mut inputs: Vec<Passed>) -> Self {
        let mut copies = Vec::new();
        for (argument, input) in arguments.iter().zip(&mut inputs) {
            // The address of no bytes stays as it is, which keeps it aligned.
            let Some(bytes @ 1..) = argument.host_bytes() else { continue };
            // A value may be unaligned. An element's alignment divides its size.
            let align =
                if let Passed::Slice { element_size, .. } = input { 1 << element_size.trailing_zeros() } else { 1 };
            let mut copy = vec![MaybeUninit::uninit(); bytes + align];
            let start = copy.as_mut_ptr().cast::<u8>().map_addr(|address| address.next_multiple_of(align));
            // SAFETY: the argument has that many bytes, and the copy has room for them.
            unsafe { start.copy_from_nonoverlapping(input.address(), bytes) };
            match input {
                Passed::Value(value) => *value = start,
                Passed::Slice { data, .. } => *data = start,
            }
            copies.push(copy);
        }
        Self { inputs, _copies: copies }
    }

    fn inputs(&self) -> &[Passed] {
        &self.inputs
    }
}
