//! Lets a test run the CUDA C of a simulator's launches by its own means, with faults and prints as on a GPU.

use super::channel::{self, PRINT_CAPACITY};
use super::prepared::Prepared;
use crate::compile::ir::{Channel, FAULT_WORDS, FaultRecord, GridBarrier, Maths, Passed};
use crate::{Error, Result};
use std::ffi::c_void;
use std::ops::Range;

pub(in crate::host) type Executor = fn(&Execution) -> Result<(), String>;

/// One launch, as the driver would be given it. Every address is one in host memory.
#[derive(Debug)]
#[non_exhaustive]
pub struct Execution<'a> {
    pub source: &'a str,
    pub entry: &'a str,
    pub maths: Maths,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: usize,
    /// The address of each parameter, as `cuLaunchKernel` takes them. The channel and the tag come last.
    pub parameters: &'a [*mut c_void],
    /// What to copy to each `__constant__` before the launch.
    pub constants: &'a [(String, Vec<u8>)],
    /// The addresses of all global memory that the kernel may read, each with whether it may also write there.
    pub memory: &'a [(Range<usize>, bool)],
}

/// Runs a prepared launch with `executor`, prints its output, and returns its fault.
///
/// # Safety
///
/// `inputs` must be those that `launch` was prepared from, and their slices must be alive and lie in host memory.
pub(in crate::host) unsafe fn execute(executor: Executor, launch: &mut Prepared, inputs: &[Passed]) -> Result<()> {
    let (geometry, variant) = (launch.geometry, launch.variant.clone());
    let names = variant.symbols()?.iter().map(|symbol| symbol.name.clone());
    let constants: Vec<_> = names.zip(launch.constants.iter().map(<[u8]>::to_vec)).collect();
    let mut record = FaultRecord { site: 0, tag: 0, block: [0; 3], thread: [0; 3], words: [0; FAULT_WORDS] };
    let mut prints = vec![0u64; PRINT_CAPACITY];
    let mut channel = Channel::new(prints.as_mut_ptr() as u64, PRINT_CAPACITY, &raw mut record as u64);
    let mut memory: Vec<_> = inputs.iter().filter_map(slice_addresses).collect();
    memory.extend([addresses(&channel), addresses(&record), addresses(&prints[..])].map(|range| (range, true)));
    executor(&Execution {
        source: &variant.module()?.source,
        entry: &variant.module()?.entry,
        maths: variant.kernel.maths,
        grid: geometry.grid,
        block: geometry.block,
        dynamic_shared_bytes: geometry.dynamic_shared_bytes as usize,
        parameters: launch.driver_parameters(&(&raw mut channel as u64)),
        constants: &constants,
        memory: &memory,
    })
    .map_err(Error::compile)?;
    if channel.grid_barrier != GridBarrier::IDLE {
        return Err(Error::compile("the kernel left its grid barrier unfit for the next launch".into()));
    }

    prints.truncate(channel.print_used as usize);
    channel::print(&prints, channel.print_used, |tag| (tag == variant.tag).then_some(&*variant.kernel));
    channel::fault(&record, &variant.kernel).map_or(Ok(()), |fault| Err(fault.into()))
}

fn addresses<T: ?Sized>(value: &T) -> Range<usize> {
    let start = std::ptr::from_ref(value).addr();
    start..start + size_of_val(value)
}

fn slice_addresses(input: &Passed) -> Option<(Range<usize>, bool)> {
    let Passed::Slice { data, len, element_size, writable } = *input else { return None };
    Some((data.addr()..data.addr() + len * element_size, writable))
}
