//! The shapes of a launch's `dynamic_array`s, and the room that the local ones need.

use super::argument::Argument;
use super::request::Request;
use crate::compile::ir::LOCAL_BYTES;
use crate::compile::sizing::{Failure, Input, Site, Sizes};
use crate::host::cache::instance::Instance;
use crate::{Error, Result};

pub(super) fn sizes(instance: &Instance, request: &Request, arguments: &[Argument], grid: [u32; 3]) -> Result<Sizes> {
    // A slice with a wrong range has no length, and its own error says more than one about a size would.
    if !instance.sizes.arrays.is_empty() {
        arguments.iter().try_for_each(|argument| argument.without_device().map(drop))?;
    }
    let read = |input| match input {
        Input::Value { .. } => scalar(input, arguments),
        Input::Length { argument } => arguments[argument].size() as u64,
        Input::GivenExtent { array, axis } => request.dynamic[array][axis] as u64,
        Input::GridDim { axis } => grid[axis].into(),
    };
    instance.sizes.evaluate(&instance.kernel, grid != [0; 3], read).map_err(|Failure { array, reason }| {
        let (kernel, Site { name, at, .. }) = (instance.kernel.name, array.site);
        let calls = array.calls[0].iter().rev().map(|call| format!("\nnote: in the call at {call}"));
        Error::argument(format!(
            "this launch of kernel `{kernel}` gives `{name}` at {at} no size: {reason}{}\n\
             help: if no thread gets there, guard it by a condition that the launch knows, as in `if n == 0 {{ return }}`",
            String::from_iter(calls)
        ))
    })
}

/// The word of one of an instance's `sizing_scalars`. `arguments` must be those of a launch of its kernel.
#[inline]
pub(super) fn scalar(input: Input, arguments: &[Argument]) -> u64 {
    let Input::Value { argument, offset, size } = input else { unreachable!("only a value holds scalars") };
    // SAFETY: lowering found a scalar there, in the type that the argument has.
    unsafe { arguments[argument].scalar_at(offset, size) }
}

pub(super) fn element_count(shape: [usize; 3]) -> u128 {
    shape.iter().fold(1, |count: u128, &extent| count.saturating_mul(extent as u128))
}

/// The capacity for each array, or `None` if those of `instance` are enough. Lengths round up to a power of two, so
/// that few instances serve all launches.
pub(super) fn larger_capacities(instance: &Instance, sizes: &Sizes) -> Result<Option<Vec<usize>>> {
    let (mut capacities, mut is_enough) = (Vec::new(), true);
    for (array, shape) in instance.sizes.arrays.iter().zip(&sizes.shapes) {
        let Some(capacity) = array.capacity else {
            capacities.push(0);
            continue;
        };
        let (len, most) = (element_count(*shape), LOCAL_BYTES / array.element_size.max(1));
        if len > most as u128 {
            let (kernel, Site { name, at, .. }) = (instance.kernel.name, array.site);
            let bytes = len.saturating_mul(array.element_size.max(1) as u128);
            return Err(Error::limit(format!(
                "kernel `{kernel}` needs {bytes} bytes of local memory for `{name}` at {at}, but the limit is \
                 {LOCAL_BYTES} for each thread. Give the threads their parts of a `Buffer` instead"
            )));
        }
        is_enough &= len as usize <= capacity;
        capacities.push(room_for(len as usize, most));
    }
    Ok((!is_enough).then_some(capacities))
}

/// A power of two, unless that is too near the `most` elements that fit. The driver keeps some local memory for itself.
fn room_for(len: usize, most: usize) -> usize {
    let rounded = len.next_power_of_two();
    if rounded <= most / 2 { rounded } else { len.next_multiple_of((most / 64).max(1)).min(most) }
}
