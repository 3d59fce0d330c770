//! The way of a launch onto a device: it is planned, ordered with other uses of its memory, prepared, and run.

use super::argument::{Argument, resolve};
use super::precompiler::collect;
use super::prepare::Preparer;
use super::recent::{KnownLaunch, Recent};
use super::request::Request;
use super::simulate::simulate;
use crate::compile::ir::Passed;
use crate::host::Device;
use crate::host::backend::executor;
use crate::host::backend::queue::{Backend, Queue};
use crate::host::backend::stopwatch::{Stopwatch, timed};
use crate::{Result, sim};
use std::path::Path;

#[derive(Clone, Copy)]
struct Mode<'a> {
    all_checks: bool,
    dump: Option<&'a Path>,
    wait: bool,
    /// What times the launch, in a trial.
    stopwatch: Option<&'a Stopwatch>,
    /// Whether the device is known to hold the whole grid at once.
    is_fitted: bool,
}

impl Device {
    pub(in crate::host) fn submit(&self, request: &Request, arguments: &mut [Argument], wait: bool) -> Result<()> {
        let common = &self.queue.common;
        let settings = common.settings()?;
        let all_checks = self.all_checks || settings.all_checks;
        let mut mode = Mode { all_checks, dump: settings.dump.as_deref(), wait, stopwatch: None, is_fitted: false };
        if let Some(recording) = self.recording() {
            return self.record_launch(recording, request, arguments, wait);
        }
        if self.trial().is_some() {
            self.prepare(request, arguments)?;
            mode.stopwatch = self.save_for_trial(arguments.iter().filter_map(Argument::region))?;
            // Waiting keeps another thread from taking the candidate's fault.
            mode.wait = true;
        }
        if !request.fills_device && self.try_submit(request, arguments, mode)? {
            return Ok(());
        }
        let fitted = self.fit(request, arguments, all_checks)?;
        self.try_submit(&fitted, arguments, Mode { is_fitted: true, ..mode }).map(drop)
    }

    /// Submits a launch, unless its grid must be resident and is not yet known to be. Returns whether it did.
    #[inline(always)]
    fn try_submit(&self, request: &Request, arguments: &mut [Argument], mode: Mode) -> Result<bool> {
        Recent::with(|Recent { plans, inputs, preparer }| {
            let known = plans.get(request, arguments, &self.queue.common, mode.all_checks)?;
            if known.plan.geometry.is_cooperative && !mode.is_fitted {
                return Ok(false);
            }
            resolve(arguments, &self.queue, inputs, &mut |inputs| {
                // SAFETY: the plan is this launch's. `resolve` keeps the arguments borrowed, and has ordered their
                // uses.
                unsafe { self.enqueue(known, request, inputs, preparer, mode) }
            })?;
            Ok(true)
        })
    }

    /// Runs a launch on this device's back end, and dumps its CUDA C if the mode has a folder for that.
    ///
    /// # Safety
    ///
    /// `request` and `inputs` must be those of a launch with the plan of `known`. Its arguments must be alive, and its
    /// slices must be memory of this device that is ready for this stream.
    #[inline]
    unsafe fn enqueue(
        &self,
        known: &mut KnownLaunch,
        request: &Request,
        inputs: &[Passed],
        preparer: &mut Preparer,
        Mode { dump, wait, stopwatch, .. }: Mode,
    ) -> Result<()> {
        let Queue { common, backend } = &*self.queue;
        // SAFETY: the caller's promise.
        unsafe { collect(common, &known.plan, request, inputs) }?;
        if known.plan.is_empty() || common.is_dry_run() {
            // Without a lap, `tune` would warn that its closure had used another device.
            stopwatch.inspect(|stopwatch| stopwatch.add_empty_lap());
            return if wait { self.sync() } else { Ok(()) };
        }
        let prepare = |known: &mut KnownLaunch, preparer| {
            // SAFETY: the caller's promise.
            let prepared = unsafe { Preparer::prepare(preparer, known, request, inputs, &common.statics) }?;
            dump.map_or(Ok(()), |folder| prepared.variant.dump_once(folder)).map(|()| prepared)
        };
        let stream = match backend {
            // SAFETY: the launch is prepared from inputs that are ready for this stream.
            Backend::Gpu(gpu) => return unsafe { gpu.launch(common, prepare(known, preparer)?, wait, stopwatch) },
            Backend::Simulator(stream) => stream,
        };
        let _stacks = known.plan.reserve_stacks();
        let outcome = match stream.executor() {
            Some(executor) => prepare(known, preparer).and_then(|prepared| {
                // SAFETY: the launch is prepared from these inputs, and a simulator's memory is host memory.
                timed(stopwatch, None, || unsafe { executor::execute(executor, prepared, inputs) })
            }),
            None => {
                // The Rust body needs no variant, so the simulator chooses one only to dump it.
                let dumped = if dump.is_some() { prepare(known, preparer).map(drop) } else { Ok(()) };
                let statics = common.statics.snapshot();
                // SAFETY: the caller's promise, and a simulator's memory is host memory.
                let run = || unsafe { simulate(&self.queue, &statics, request, &known.plan, inputs, sim::run) };
                dumped.and_then(|()| timed(stopwatch, None, run))
            }
        };
        stream.conclude(outcome, wait)
    }
}
