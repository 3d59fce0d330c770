//! The way of a launch onto a device.

use super::argument::{Argument, resolve};
use super::plan::{Dispatch, Plan};
use super::recent::Recent;
use super::request::Request;
use crate::host::Device;
use crate::host::backend::executor;
use crate::host::backend::queue::{Backend, Queue};
use crate::{Error, Profile, Result, sim};

impl Device {
    pub(in crate::host) fn submit(&self, request: &Request, arguments: &mut [Argument], wait: bool) -> Result<()> {
        let Queue { shared, backend } = &*self.queue;
        let settings = shared.settings.as_ref().map_err(Error::clone)?;
        let all_checks = self.all_checks || settings.all_checks;
        Recent::with(|Recent { plans, inputs, parameters, key }| {
            let (plan, choice) = plans.get(request, arguments, &shared.properties, all_checks)?;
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
                    Backend::Gpu(gpu) => return with_variant(&|launch| unsafe { gpu.launch(shared, launch, wait) }),
                    Backend::Simulator(simulation) => simulation,
                };
                // SAFETY: as above, and `resolve` gives a simulator only its own memory.
                let simulate = || unsafe { simulation.simulate(shared, request, plan, inputs, sim::run) };
                let outcome = match simulation.executor() {
                    // SAFETY: as above.
                    Some(executor) => with_variant(&|launch| unsafe { executor::execute(executor, shared, launch) }),
                    None if settings.dump.is_some() => with_variant(&|_| simulate()),
                    None => simulate(),
                };
                simulation.conclude(outcome, wait)
            })
        })
    }

    pub(in crate::host) fn profile(&self, request: &Request, arguments: &mut [Argument]) -> Result<Profile> {
        let Queue { shared, backend: Backend::Simulator(simulation) } = &*self.queue else {
            return Err(Error::argument(format!("`.profile(..)` needs a simulator, but was given {self}")));
        };
        let plan = Plan::new(request, arguments, &shared.properties)?;
        simulation.sync()?;
        let mut profile = None;
        resolve(arguments, &self.queue, &mut Vec::new(), &mut |inputs| {
            // SAFETY: `resolve` keeps the arguments borrowed, and gives a simulator only its own memory.
            profile = Some(unsafe { simulation.simulate(shared, request, &plan, inputs, sim::profile) }?);
            Ok(())
        })?;
        Ok(profile.expect("`resolve` succeeds only by calling its closure"))
    }
}
