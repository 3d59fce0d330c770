//! One stream of a device, on either back end.

use super::constants::Statics;
use super::gpu::Gpu;
use super::rounds::Rounds;
use super::simulated_stream::SimulatedStream;
use crate::host::Properties;
use crate::host::cache::precompiled::Collector;
use crate::settings::Settings;
use crate::{Error, Result, cuda, sim};
use cudarc::driver::CudaStream;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub(in crate::host) struct Queue {
    pub common: Arc<Common>,
    pub backend: Backend,
}

/// What the streams of one device have in common.
pub(in crate::host) struct Common {
    pub properties: Properties,
    pub statics: Statics,
    /// The buffers whose unwritten bytes a simulator's checkers track.
    pub unwritten: sim::UnwrittenBuffers,
    /// Making a simulator cannot fail, so the error of a wrong setting is kept until a launch returns it.
    settings: Result<Settings>,
    /// A `Precompiler` sets this on the simulators that it makes.
    pub collector: OnceLock<Collector>,
}

#[allow(clippy::large_enum_variant, reason = "a queue is made once and stays in its `Arc`")]
pub(in crate::host) enum Backend {
    Simulator(SimulatedStream),
    Gpu(Gpu),
}

impl Common {
    pub fn new(properties: Properties, settings: Result<Settings>) -> Arc<Self> {
        let (statics, unwritten, collector) = Default::default();
        Arc::new(Self { properties, statics, unwritten, settings, collector })
    }

    #[inline]
    pub fn settings(&self) -> Result<&Settings> {
        self.settings.as_ref().map_err(Error::clone)
    }

    /// Whether launches are only compiled.
    #[inline]
    pub fn is_dry_run(&self) -> bool {
        self.collector.get().is_some_and(|collector| !collector.runs)
    }
}

impl Queue {
    #[inline]
    pub fn gpu(&self) -> Option<&Gpu> {
        if let Backend::Gpu(gpu) = &self.backend { Some(gpu) } else { None }
    }

    #[inline]
    pub fn stream(&self) -> Option<&Arc<CudaStream>> {
        self.gpu().map(|gpu| &gpu.stream)
    }

    /// Whether the context has several streams, so that cudarc orders the uses of memory by events.
    #[inline]
    pub fn tracks_events(&self) -> bool {
        self.stream().is_some_and(|stream| stream.context().is_managing_stream_synchronization())
    }

    pub fn new_stream(&self) -> Result<Self> {
        let backend = match &self.backend {
            Backend::Simulator(simulated) => Backend::Simulator(simulated.new_stream()),
            Backend::Gpu(gpu) => Backend::Gpu(gpu.new_stream()?),
        };
        Ok(Self { common: self.common.clone(), backend })
    }

    /// Whether both queues may use the same buffers: the streams of one device may. So may devices that were made from
    /// the streams of one `CudaContext`, since cudarc orders their work.
    pub fn shares_memory_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.common, &other.common)
            || self.stream().zip(other.stream()).is_some_and(|(a, b)| Arc::ptr_eq(a.context(), b.context()))
    }

    /// The error for using on this queue `memory` that belongs to the device `owner`.
    pub fn foreign_memory_error(&self, memory: &str, owner: &dyn fmt::Display) -> Error {
        Error::argument(format!(
            "{memory} belongs to another device, {owner}, and cannot be used on {self}. Only the clones and the \
             streams of one `Device` share memory"
        ))
    }

    /// Waits for the work so far, and leaves its fault for later.
    pub fn finish(&self) -> Result<()> {
        self.stream().map_or(Ok(()), |stream| cuda::finish(stream))
    }

    /// Waits for the work so far, prints its output, and returns its first fault.
    pub fn sync(&self) -> Result<()> {
        match &self.backend {
            Backend::Simulator(simulated) => simulated.sync(),
            Backend::Gpu(gpu) => gpu.sync(),
        }
    }

    /// Whether a launch that has finished left a fault that no wait has returned.
    pub fn has_fault(&self) -> bool {
        match &self.backend {
            Backend::Simulator(simulated) => simulated.has_fault(),
            Backend::Gpu(gpu) => gpu.has_fault(),
        }
    }

    /// Returns the fault of a launch that has finished, if there is one. It waits only in that case, since a GPU's
    /// fault record is complete only once the stream is idle.
    pub fn fault_so_far(&self) -> Result<()> {
        if self.has_fault() { self.sync() } else { Ok(()) }
    }

    #[inline]
    pub fn rounds(&self) -> &Rounds {
        match &self.backend {
            Backend::Simulator(simulated) => &simulated.rounds,
            Backend::Gpu(gpu) => &gpu.rounds,
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Err(Error::Fault(fault)) = self.sync() {
            crate::error::warn(format_args!("a device was dropped before any wait returned this fault: {fault}"));
        }
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, architecture) = (&self.common.properties.name, self.common.properties.architecture());
        match self.stream() {
            Some(stream) => write!(f, "{name} (cuda:{}, sm_{architecture})", stream.context().ordinal()),
            None if self.common.is_dry_run() => write!(f, "a dry run ({name}, sm_{architecture})"),
            None => write!(f, "the simulator ({name}, sm_{architecture})"),
        }
    }
}
