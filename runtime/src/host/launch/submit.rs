//! The way of a launch onto a device.

use super::argument::{Argument, resolve};
use super::plan::Plan;
use super::recent::Recent;
use super::request::Request;
use crate::compile::ir::Passed;
use crate::host::Device;
use crate::host::backend::dispatch::Dispatch;
use crate::host::backend::executor;
use crate::host::backend::queue::{Backend, Common, Queue};
use crate::host::backend::simulated_stream::SimulatedStream;
use crate::{Error, Profile, Result, sim};

impl Device {
    pub(in crate::host) fn submit(&self, request: &Request, arguments: &mut [Argument], wait: bool) -> Result<()> {
        let Queue { common, backend } = &*self.queue;
        let settings = common.settings.as_ref().map_err(Error::clone)?;
        let all_checks = self.all_checks || settings.all_checks;
        Recent::with(|Recent { plans, inputs, parameters, key }| {
            let (plan, choice) = plans.get(request, arguments, &common.properties, all_checks)?;
            resolve(arguments, &self.queue, inputs, &mut |inputs| {
                if plan.is_empty() {
                    return if wait { self.sync() } else { Ok(()) };
                }
                let mut with_variant = |run: &dyn Fn(Dispatch) -> Result<()>| {
                    // SAFETY: the plan is this launch's, and `resolve` keeps the arguments borrowed.
                    let values = unsafe { plan.parameters(request, inputs, parameters) };
                    let variant = choice.variant(&plan.instance, values, key);
                    settings.dump.iter().try_for_each(|folder| variant.dump_once(folder))?;
                    run(Dispatch { geometry: plan.geometry, variant, inputs, parameters })
                };
                let simulation = match backend {
                    // SAFETY: the variant was chosen by these parameters, and `resolve` ordered the inputs.
                    Backend::Gpu(gpu) => return with_variant(&|launch| unsafe { gpu.launch(common, launch, wait) }),
                    Backend::Simulator(simulation) => simulation,
                };
                // SAFETY: as above, and `resolve` gives a simulator only its own memory.
                let on_simulator = || unsafe { simulate(simulation, common, request, plan, inputs, sim::run) };
                let outcome = match simulation.executor() {
                    // SAFETY: as above.
                    Some(executor) => with_variant(&|launch| unsafe { executor::execute(executor, common, launch) }),
                    None if settings.dump.is_some() => with_variant(&|_| on_simulator()),
                    None => on_simulator(),
                };
                simulation.conclude(outcome, wait)
            })
        })
    }

    pub(in crate::host) fn profile(&self, request: &Request, arguments: &mut [Argument]) -> Result<Profile> {
        let Queue { common, backend: Backend::Simulator(simulation) } = &*self.queue else {
            return Err(Error::argument(format!("`.profile(..)` needs a simulator, but was given {self}")));
        };
        let plan = Plan::new(request, arguments, &common.properties)?;
        simulation.sync()?;
        let mut profile = None;
        resolve(arguments, &self.queue, &mut Vec::new(), &mut |inputs| {
            // SAFETY: `resolve` keeps the arguments borrowed, and gives a simulator only its own memory.
            profile = Some(unsafe { simulate(simulation, common, request, &plan, inputs, sim::profile) }?);
            Ok(())
        })?;
        Ok(profile.expect("`resolve` succeeds only by calling its closure"))
    }
}

/// # Safety
///
/// `request` and `inputs` must be those of a launch with this plan, in host memory.
unsafe fn simulate<R>(
    simulation: &SimulatedStream,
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
        dynamic: request.dynamic.as_slice(),
        statics: &statics.values().collect::<Vec<_>>(),
        options: &simulation.options,
    };
    // SAFETY: the inputs are borrowed for the launch, and the snapshot keeps the statics alive.
    unsafe { run(&job) }
}
