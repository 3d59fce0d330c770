//! The plan of a launch: its instance, its geometry and the layout of its dynamic shared memory, checked against a
//! device's limits.

use super::argument::Argument;
use super::request::Request;
use super::sizes;
use crate::Result;
use crate::compile::ir::{ParameterSource, Passed};
use crate::cuda::Geometry;
use crate::host::Properties;
use crate::host::backend::limits;
use crate::host::backend::prepared::Parameters;
use crate::host::cache::instance::{Instance, LaunchValues};
use crate::host::cache::table::{self, InstanceKey};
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
        let block = sizes::block(request)?;
        let grid = sizes::grid(request, block)?;
        let bindings = arguments.iter().map(Argument::binding).collect();
        let instance = table::get(
            request.kernel.name,
            request.kernel.describe,
            InstanceKey { kernel: request.kernel.id, block, bindings },
        )?;

        // A `u128` holds the bytes that any launch asks for, so that a refusal can name them.
        let (mut offsets, mut end) = (Vec::new(), 0u128);
        for (array, &[rows, columns]) in instance.kernel.dynamic.iter().zip(request.dynamic.as_slice()) {
            let align = array.element.align().max(DYNAMIC_ALIGNMENT) as u128;
            let start = end.checked_next_multiple_of(align).unwrap_or(u128::MAX);
            end = (rows as u128 * columns as u128).saturating_mul(array.element.size() as u128).saturating_add(start);
            offsets.push(start as usize);
        }
        limits::memory(&instance, end, device)?;
        // An atomic on a small type uses the whole word around its element. So the total is padded to whole words,
        // which cannot pass a limit, since every limit is a number of words.
        let total = instance.memory.shared + end as usize;
        let padding = total.next_multiple_of(size_of::<u32>()) - total;
        let geometry = Geometry { grid, block, dynamic_shared_bytes: end as u32 + padding as u32 };
        Ok(Self { instance, geometry, dynamic_bytes: end as usize, offsets })
    }

    pub fn is_empty(&self) -> bool {
        self.geometry.grid == [0; 3]
    }

    /// Replaces `parameters` with those of a launch, and gives the values that the launch's proof reads.
    ///
    /// # Safety
    ///
    /// `request` and `inputs` must be those of a launch with this plan, and its arguments must be alive.
    #[inline]
    pub unsafe fn copy_parameters<'a>(
        &self,
        request: &Request,
        inputs: &[Passed],
        parameters: &'a mut Parameters,
    ) -> LaunchValues<'a> {
        let Instance { kernel, parameter_sizes, .. } = &*self.instance;
        let locate = |source| match source {
            ParameterSource::Value(argument) => inputs[argument].address(),
            ParameterSource::Pointer(argument) | ParameterSource::Length(argument) => match &inputs[argument] {
                Passed::Slice { data, .. } if source == ParameterSource::Pointer(argument) => {
                    ptr::from_ref(data).cast()
                }
                Passed::Slice { len, .. } => ptr::from_ref(len).cast(),
                Passed::Value(_) => unreachable!("only a slice has a pointer and a length"),
            },
            ParameterSource::DynamicExtent { array, axis } => {
                ptr::from_ref(&request.dynamic.as_slice()[array][axis]).cast()
            }
            ParameterSource::DynamicOffset(array) => ptr::from_ref(&self.offsets[array]).cast(),
        };
        // SAFETY: a value has its argument's type, and every other parameter is a word. Each copy has the type of its
        // original.
        unsafe {
            let copies = parameters.copy_from(parameter_sizes, |index| locate(kernel.parameters[index].source));
            LaunchValues::new(self.geometry.grid, copies)
        }
    }
}
