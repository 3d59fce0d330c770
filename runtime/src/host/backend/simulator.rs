//! The simulator as a device: its options, and its stream.

use super::executor::Executor;
use super::queue::{Backend, Queue, Shared};
use crate::host::launch::plan::Plan;
use crate::host::launch::request::Request;
use crate::host::memory::suspects::Rounds;
use crate::host::tables::lock;
use crate::host::{Device, Properties};
use crate::settings::Settings;
use crate::{Error, Result, sim};
use std::sync::Mutex;

/// Builds a simulator that differs from [`Device::simulator`].
///
/// ```
/// # fn main() -> warpsmith::Result<()> {
/// let t4 = warpsmith::Simulator::new().architecture("sm_75").checkers(false).build()?;
/// assert_eq!(t4.properties().max_shared_bytes, 65_536);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "`.build()` makes the device"]
pub struct Simulator {
    architecture: Option<String>,
    options: sim::Options,
}

impl Simulator {
    /// Starts from an H100's limits, with every checker on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the limits of a card with this architecture: `sm_75`, `sm_80`, `sm_86`, `sm_89`, `sm_90`, `sm_100` or
    /// `sm_120`.
    pub fn architecture(mut self, architecture: &str) -> Self {
        self.architecture = Some(architecture.into());
        self
    }

    /// Whether to look for data races and reads of unwritten shared memory. Without that, blocks run on all cores.
    pub fn checkers(mut self, on: bool) -> Self {
        self.options.checkers = on;
        self
    }

    /// How many host threads run blocks while the checkers are off. With 0, the default, there is one for each core.
    pub fn cores(mut self, count: usize) -> Self {
        self.options.cores = std::num::NonZeroUsize::new(count);
        self
    }

    /// How many steps threads may spin on atomics without progress before the launch is a fault.
    pub fn spin_limit(mut self, steps: u64) -> Self {
        self.options.spin_limit = steps;
        self
    }

    /// Makes the device. Fails for an architecture whose limits are not known.
    pub fn build(self) -> Result<Device> {
        let properties = self.architecture.as_deref().map(Properties::of_architecture).transpose()?;
        Ok(self.build_with(properties.unwrap_or_else(Properties::h100)))
    }

    pub(in crate::host) fn build_with(self, properties: Properties) -> Device {
        let backend = Backend::Simulator(Simulation::new(self.options, None));
        Device::new(Queue { shared: Shared::new(properties, Settings::read()), backend })
    }
}

/// A stream of the simulator. It runs a launch at once, but keeps its fault until the next wait, as a GPU does.
pub(in crate::host) struct Simulation {
    options: sim::Options,
    pub executor: Mutex<Option<Executor>>,
    fault: Mutex<Option<Error>>,
    pub rounds: Rounds,
}

impl Simulation {
    fn new(options: sim::Options, executor: Option<Executor>) -> Self {
        Self { options, executor: executor.into(), fault: Mutex::default(), rounds: Rounds::default() }
    }

    pub fn new_stream(&self) -> Self {
        Self::new(self.options.clone(), self.executor())
    }

    /// What runs the CUDA C of launches, in place of their Rust.
    pub fn executor(&self) -> Option<Executor> {
        *lock(&self.executor)
    }

    /// What a launch that had this outcome returns.
    pub fn conclude(&self, outcome: Result<()>, wait: bool) -> Result<()> {
        if wait {
            return self.sync().and(outcome);
        }
        let mut first = lock(&self.fault);
        self.rounds.open();
        match outcome {
            Err(fault @ Error::Fault(_)) => {
                first.get_or_insert(fault);
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// # Safety
    ///
    /// `request` and `inputs` must be those of a launch with this plan, in host memory.
    pub unsafe fn simulate<R>(
        &self,
        shared: &Shared,
        request: &Request,
        plan: &Plan,
        inputs: &[sim::Input],
        run: unsafe fn(&sim::Job) -> Result<R>,
    ) -> Result<R> {
        let statics = shared.statics.snapshot();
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
            options: &self.options,
        };
        // SAFETY: the inputs are borrowed for the launch, and the snapshot keeps the statics alive.
        unsafe { run(&job) }
    }

    pub fn sync(&self) -> Result<()> {
        let mut fault = lock(&self.fault);
        self.rounds.close();
        fault.take().map_or(Ok(()), Err)
    }

    pub fn has_fault(&self) -> bool {
        lock(&self.fault).is_some()
    }
}
