//! Hands a launch to the simulator, which runs its Rust body.

use super::argument::{Argument, resolve};
use super::plan::Plan;
use super::request::Request;
use crate::compile::ir::Passed;
use crate::host::Device;
use crate::host::backend::queue::{Backend, Common, Queue};
use crate::host::backend::simulated_stream::SimulatedStream;
use crate::{Error, Profile, Result, sim};

impl Device {
    pub(in crate::host) fn profile(&self, request: &Request, arguments: &mut [Argument]) -> Result<Profile> {
        let Queue { common, backend: Backend::Simulator(stream) } = &*self.queue else {
            return Err(Error::argument(format!("`.profile(..)` needs a simulator, but was given {self}")));
        };
        let must_fit = request.fills_device || Plan::new(request, arguments, &common.properties)?.instance.syncs_grid;
        let request = &if must_fit { self.fit(request, arguments, self.all_checks)? } else { request.clone() };
        let plan = Plan::new(request, arguments, &common.properties)?;
        stream.sync()?;
        let mut profile = None;
        resolve(arguments, &self.queue, &mut Vec::new(), &mut |inputs| {
            let _stacks = plan.reserve_stacks();
            // SAFETY: `resolve` keeps the arguments borrowed, and gives a simulator only its own memory.
            profile = Some(unsafe { simulate(stream, common, request, &plan, inputs, sim::profile) }?);
            Ok(())
        })?;
        Ok(profile.expect("`resolve` succeeds only by calling its closure"))
    }
}

/// Calls `run`, which is [`sim::run`] or [`sim::profile`], with the job of a launch.
///
/// # Safety
///
/// `request` and `inputs` must be those of a launch with this plan, in host memory.
pub(super) unsafe fn simulate<R>(
    stream: &SimulatedStream,
    common: &Common,
    request: &Request,
    plan: &Plan,
    inputs: &[Passed],
    run: unsafe fn(&sim::Job) -> Result<R>,
) -> Result<R> {
    let statics = common.statics.snapshot();
    let job = sim::Job {
        kernel: &plan.instance.kernel,
        body: request.kernel.simulate,
        frames: plan.instance.frames,
        uses: *plan.instance.uses.get_or_init(|| sim::Uses::of(&plan.instance.kernel)),
        local_bytes: plan.instance.memory.local,
        panics_abort: request.kernel.panics_abort,
        grid: plan.geometry.grid,
        arguments: inputs,
        given_shapes: &request.dynamic,
        sizes: &plan.instance.sizes,
        computed_shapes: &plan.sizes.shapes,
        statics: &statics.values().collect::<Vec<_>>(),
        options: &stream.options,
    };
    // SAFETY: the inputs are borrowed for the launch, and the snapshot keeps the statics alive.
    unsafe { run(&job) }
}
