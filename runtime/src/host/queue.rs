//! One stream of a device, on either back end, and the way of a launch onto it.

use super::argument::{Argument, resolve};
use super::constants::Statics;
use super::gpu::Gpu;
use super::plan::{Plan, Scratch};
use super::request::Request;
use super::simulator::Simulation;
use super::{Device, Properties, channel};
use crate::settings::Settings;
use crate::{Error, Profile, Result};
use cudarc::driver::CudaStream;
use std::fmt;
use std::sync::Arc;

pub(super) struct Queue {
    pub shared: Arc<Shared>,
    pub backend: Backend,
}

/// What the streams of one device have in common.
pub(super) struct Shared {
    pub properties: Properties,
    pub statics: Statics,
    /// Making a simulator cannot fail, so a wrong setting waits for a launch.
    settings: Result<Settings>,
}

#[allow(clippy::large_enum_variant, reason = "a queue is made once and stays in its `Arc`")]
pub(super) enum Backend {
    Simulator(Simulation),
    Gpu(Gpu),
}

impl Shared {
    pub fn new(properties: Properties, settings: Result<Settings>) -> Arc<Self> {
        Arc::new(Self { properties, statics: Statics::default(), settings })
    }
}

impl Queue {
    pub fn stream(&self) -> Option<&Arc<CudaStream>> {
        if let Backend::Gpu(gpu) = &self.backend { Some(&gpu.stream) } else { None }
    }

    pub fn new_stream(&self) -> Result<Self> {
        let backend = match &self.backend {
            Backend::Simulator(simulation) => Backend::Simulator(simulation.new_stream()),
            Backend::Gpu(gpu) => Backend::Gpu(Gpu::new(gpu.stream.context().new_stream()?, gpu.compiler.clone())?),
        };
        Ok(Self { shared: self.shared.clone(), backend })
    }

    /// Devices that were made from the streams of one `CudaContext` share memory too, since cudarc orders their work.
    pub fn shares_memory_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
            || self.stream().zip(other.stream()).is_some_and(|(a, b)| Arc::ptr_eq(a.context(), b.context()))
    }

    /// The error for `memory` of `owner` being used here.
    pub fn foreign(&self, memory: &str, owner: &dyn fmt::Display) -> Error {
        Error::Argument(format!(
            "{memory} belongs to another device, {owner}, and cannot be used on {self}. Only the clones and the \
             streams of one `Device` share memory"
        ))
    }

    /// Waits for the work so far, and leaves its fault for later.
    pub fn finish(&self) -> Result<()> {
        self.stream().map_or(Ok(()), |stream| Ok(stream.synchronize()?))
    }

    /// Waits for the work so far, prints its output, and hands out its first fault.
    pub fn sync(&self) -> Result<()> {
        match &self.backend {
            Backend::Simulator(simulation) => simulation.sync(),
            Backend::Gpu(gpu) => gpu.sync(),
        }
    }

    /// Hands out the fault of a launch that has finished.
    pub fn fault_so_far(&self) -> Result<()> {
        match &self.backend {
            Backend::Simulator(simulation) => simulation.sync(),
            Backend::Gpu(gpu) => gpu.fault_so_far(),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Err(Error::Fault(fault)) = self.sync() {
            channel::warn(format_args!("a device was dropped before any wait returned this fault: {fault}"));
        }
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, architecture) = (&self.shared.properties.name, self.shared.properties.architecture());
        match self.stream() {
            Some(stream) => write!(f, "{name} (cuda:{}, sm_{architecture})", stream.context().ordinal()),
            None => write!(f, "the simulator ({name}, sm_{architecture})"),
        }
    }
}

impl Device {
    pub(super) fn submit(&self, request: &Request, arguments: &mut [Argument], wait: bool) -> Result<()> {
        let Queue { shared, backend } = &*self.queue;
        let settings = shared.settings.as_ref().map_err(Error::clone)?;
        Scratch::with(|Scratch { bindings, inputs, parameters, key }| {
            let plan = Plan::new(request, arguments, &shared.properties, bindings)?;
            resolve(arguments, &self.queue, inputs, &mut |inputs| {
                if plan.is_empty() {
                    return if wait { self.sync() } else { Ok(()) };
                }
                let mut choose_variant = || {
                    // SAFETY: `resolve` keeps the arguments borrowed.
                    let values = unsafe { parameters.fill(&plan, inputs) };
                    let variant = plan.instance.variant(values, self.all_checks || settings.all_checks, key);
                    settings.dump.iter().try_for_each(|folder| variant.dump_once(folder)).map(|()| variant)
                };
                match backend {
                    Backend::Gpu(gpu) => {
                        let variant = choose_variant()?;
                        // SAFETY: the variant was chosen by these parameters, and `resolve` ordered the inputs.
                        unsafe { gpu.launch(shared, (&plan, &variant), (inputs, parameters), wait) }
                    }
                    Backend::Simulator(simulation) => {
                        let wants_source = settings.dump.is_some() || simulation.has_executor();
                        let variant = wants_source.then(choose_variant).transpose()?;
                        // SAFETY: as above, and `resolve` gives a simulator only its own memory.
                        unsafe { simulation.launch(shared, (&plan, variant.as_deref()), (inputs, parameters), wait) }
                    }
                }
            })
        })
    }

    pub(super) fn profile(&self, request: &Request, arguments: &mut [Argument]) -> Result<Profile> {
        let Queue { shared, backend: Backend::Simulator(simulation) } = &*self.queue else {
            return Err(Error::Argument(format!("`.profile(..)` needs a simulator, but was given {self}")));
        };
        let plan = Plan::new(request, arguments, &shared.properties, &mut Vec::new())?;
        let mut profile = None;
        resolve(arguments, &self.queue, &mut Vec::new(), &mut |inputs| {
            // SAFETY: `resolve` keeps the arguments borrowed, and gives a simulator only its own memory.
            profile = Some(unsafe { simulation.profile(shared, &plan, inputs) }?);
            Ok(())
        })?;
        Ok(profile.expect("`resolve` succeeds only by calling its closure"))
    }
}
