//! One stream of the simulator.

use super::executor::Executor;
use super::rounds::Rounds;
use crate::lock::lock;
use crate::{Error, Result, sim};
use std::sync::Mutex;

/// A stream of the simulator. It runs a launch at once, but keeps its fault until the next wait, as a GPU does.
pub(in crate::host) struct SimulatedStream {
    pub options: sim::SimulatorOptions,
    pub executor: Mutex<Option<Executor>>,
    fault: Mutex<Option<Error>>,
    pub rounds: Rounds,
}

impl SimulatedStream {
    pub fn new(options: sim::SimulatorOptions, executor: Option<Executor>) -> Self {
        Self { options, executor: executor.into(), fault: Mutex::default(), rounds: Rounds::default() }
    }

    pub fn new_stream(&self) -> Self {
        Self::new(self.options.clone(), self.executor())
    }

    /// The test's function that runs the CUDA C of launches in place of their Rust, if one was set.
    pub fn executor(&self) -> Option<Executor> {
        *lock(&self.executor)
    }

    /// The result of a launch that ended with `outcome`. Without `wait`, a fault is kept for the next wait.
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

    pub fn sync(&self) -> Result<()> {
        let mut fault = lock(&self.fault);
        self.rounds.close();
        fault.take().map_or(Ok(()), Err)
    }

    pub fn has_fault(&self) -> bool {
        lock(&self.fault).is_some()
    }
}
