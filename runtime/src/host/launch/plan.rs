//! The plan of a launch: its instance, its geometry, the sizes of its arrays and the layout of its shared memory,
//! checked against a device's limits.

use super::argument::Argument;
use super::request::Request;
use super::{arrays, occupancy, sizes};
use crate::Result;
use crate::compile::ir::{ParameterSource, Passed, SharedLength, TensorMap};
use crate::compile::lower::Choices;
use crate::compile::planner::Layout;
use crate::compile::sizing::Sizes;
use crate::cuda::Geometry;
use crate::host::Properties;
use crate::host::backend::limits;
use crate::host::backend::prepared::Parameters;
use crate::host::cache::instance::{Instance, LaunchValues};
use crate::host::cache::table::{self, InstanceKey};
use crate::settings::Settings;
use std::ptr;
use std::sync::Arc;

pub(in crate::host) struct Plan {
    pub instance: Arc<Instance>,
    pub geometry: Geometry,
    pub sizes: Sizes,
    pub shared: Layout,
}

impl Plan {
    pub fn new(request: &Request, arguments: &[Argument], device: &Properties, settings: &Settings) -> Result<Self> {
        let block = sizes::block(request)?;
        let grid = sizes::grid(request, block)?;
        let min_blocks = request.min_blocks.map(|blocks| u32::try_from(blocks).unwrap_or(u32::MAX));
        let portable_tiles = request.portable_tiles || settings.portable_tiles;
        let instance_with = |capacities| {
            let bindings = arguments.iter().map(Argument::binding).collect();
            let choices =
                Choices { block, min_blocks, bindings, capacities, may_overlay: request.may_overlay, portable_tiles };
            table::get(request.kernel.name, request.kernel.describe, InstanceKey { kernel: request.kernel.id, choices })
        };
        let mut instance = instance_with(Vec::new())?;
        let mut sizes = arrays::sizes(&instance, request, arguments, grid)?;
        // The first instance only tells the sizes. Its local `dynamic_array`s have room for one element each.
        while let Some(capacities) = arrays::larger_capacities(&instance, &sizes)? {
            instance = instance_with(capacities)?;
            sizes = arrays::sizes(&instance, request, arguments, grid)?;
        }

        let shared = instance.shared.lay_out(|length| match length {
            SharedLength::Constant(len) => len as u128,
            SharedLength::Given(array) => arrays::element_count(request.dynamic[array]),
            SharedLength::Computed(array) => arrays::element_count(sizes.shapes[array]),
        });
        limits::memory(&instance, &shared, device)?;
        // An atomic on a small type uses the whole word around its element. So the total is padded to whole words,
        // which cannot pass a limit, since every limit is a number of words.
        let padded = shared.peak().next_multiple_of(size_of::<u32>() as u128);
        let dynamic_shared_bytes = (padded - shared.static_bytes) as u32;
        let geometry = Geometry { grid, block, dynamic_shared_bytes, is_cooperative: instance.syncs_grid };
        occupancy::check_min_blocks(request, device, geometry.block_size(), padded as usize)?;
        Ok(Self { instance, geometry, sizes, shared })
    }

    pub fn is_empty(&self) -> bool {
        self.geometry.grid == [0; 3]
    }

    /// Keeps the stacks that a simulator needs for this launch from other launches, while the result lives.
    pub fn reserve_stacks(&self) -> impl Sized + use<> {
        let Geometry { is_cooperative, .. } = self.geometry;
        is_cooperative.then(|| crate::sim::reserve_stacks(self.geometry.blocks() * self.geometry.block_size()))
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
            ParameterSource::GivenExtent { array, axis } => ptr::from_ref(&request.dynamic[array][axis]).cast(),
            ParameterSource::Computed(word) => ptr::from_ref(&self.sizes.words[word]).cast(),
            ParameterSource::TensorMap => const { &[0; TensorMap::BYTES] }.as_ptr(),
            ParameterSource::SharedOffset(array) => ptr::from_ref(&self.shared.offsets[array]).cast(),
        };
        // SAFETY: a value has its argument's type, and every other parameter is the low bytes of a number. Each copy
        // has the type of its original.
        unsafe {
            let copies = parameters.copy_from(parameter_sizes, |index| locate(kernel.parameters[index].source));
            LaunchValues::new(self.geometry.grid, copies)
        }
    }
}
