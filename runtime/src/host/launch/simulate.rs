//! Hands a launch to the simulator, which runs its Rust body.

use super::argument::{Argument, resolve};
use super::plan::Plan;
use super::request::Request;
use crate::compile::ir::Passed;
use crate::host::Device;
use crate::host::backend::constants::Snapshot;
use crate::host::backend::queue::{Backend, Queue};
use crate::{Error, Profile, Result, sim};

impl Device {
    pub(in crate::host) fn profile(&self, request: &Request, arguments: &mut [Argument]) -> Result<Profile> {
        self.refuse_recording("`.profile(..)`")?;
        let Queue { common, backend: Backend::Simulator(stream) } = &*self.queue else {
            return Err(Error::argument(format!("`.profile(..)` needs a simulator, but was given {self}")));
        };
        let plan_of = |request: &Request| Plan::new(request, arguments, &common.properties, common.settings()?);
        let must_fit = request.fills_device || plan_of(request)?.instance.syncs_grid;
        let request = &if must_fit { self.fit(request, arguments, self.all_checks)? } else { request.clone() };
        let plan = plan_of(request)?;
        stream.sync()?;
        self.save_for_trial(arguments.iter().filter_map(Argument::region))?;
        let mut profile = None;
        resolve(arguments, &self.queue, &mut Vec::new(), &mut |inputs| {
            let _stacks = plan.reserve_stacks();
            // SAFETY: `resolve` keeps the arguments borrowed, and gives a simulator only its own memory.
            profile = Some(unsafe {
                simulate(&self.queue, &common.statics.snapshot(), request, &plan, inputs, sim::profile)
            }?);
            Ok(())
        })?;
        Ok(profile.expect("`resolve` succeeds only by calling its closure"))
    }
}

/// Calls `run`, such as [`sim::run`], with the job of a launch on `queue`, which is a simulator's.
///
/// # Safety
///
/// `request` and `inputs` must be those of a launch with this plan, in host memory.
pub(super) unsafe fn simulate<R>(
    queue: &Queue,
    statics: &Snapshot,
    request: &Request,
    plan: &Plan,
    inputs: &[Passed],
    run: unsafe fn(&sim::Job) -> Result<R>,
) -> Result<R> {
    let Backend::Simulator(stream) = &queue.backend else { unreachable!("only a simulator simulates") };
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
        unwritten: &queue.common.unwritten,
        options: &stream.options,
    };
    // SAFETY: the inputs are borrowed for the launch, and the snapshot keeps the statics alive.
    unsafe { run(&job) }
}
