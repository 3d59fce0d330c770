//! Makes a launch ready without running it, for `prepare`, a recording or a capture.

use super::argument::Argument;
use super::precompiler::collect;
use super::prepare::Preparer;
use super::recent::Recent;
use super::request::Request;
use super::simulate::simulate;
use crate::compile::ir::Passed;
use crate::host::Device;
use crate::host::backend::prepared::Prepared;
use crate::host::backend::queue::Backend;
use crate::{Result, sim};

/// A launch that has passed every limit, and whose variant is loaded. Nothing orders its slices yet.
pub(super) struct ReadyLaunch {
    /// The request, with a grid that is resident if it must be.
    pub request: Request,
    pub inputs: Vec<Passed>,
    /// `None` where the simulator runs the Rust body.
    pub prepared: Option<Prepared>,
}

impl Device {
    pub(in crate::host) fn prepare(&self, request: &Request, arguments: &[Argument]) -> Result<()> {
        self.make_ready(request, arguments).map(drop)
    }

    /// Gives `None` for an empty grid or a dry run. The launch gets its proof's own variant, so its repeats
    /// compile nothing more.
    pub(super) fn make_ready(&self, request: &Request, arguments: &[Argument]) -> Result<Option<ReadyLaunch>> {
        let common = &self.queue.common;
        let settings = common.settings()?;
        let all_checks = self.all_checks || settings.all_checks;
        let is_cooperative = |recent: &mut Recent| {
            recent.plans.get(request, arguments, common, all_checks).map(|it| it.plan.geometry.is_cooperative)
        };
        let must_fit = request.fills_device || Recent::with(is_cooperative)?;
        let request = if must_fit { self.fit(request, arguments, all_checks)? } else { request.clone() };
        Recent::with(|Recent { plans, .. }| {
            let known = plans.get(&request, arguments, common, all_checks)?;
            let inputs =
                arguments.iter().map(|argument| argument.for_later(&self.queue)).collect::<Result<Vec<_>>>()?;
            // SAFETY: the plan and the inputs are this launch's, whose arguments are borrowed.
            unsafe { collect(common, &known.plan, &request, &inputs) }?;
            if known.plan.is_empty() || common.is_dry_run() {
                return Ok(None);
            }
            let runs_rust = matches!(&self.queue.backend, Backend::Simulator(stream) if stream.executor().is_none());
            if runs_rust {
                // SAFETY: the plan and the inputs are this launch's, and the check runs nothing.
                unsafe { simulate(&self.queue, &Default::default(), &request, &known.plan, &inputs, sim::check) }?;
            }
            let mut preparer = Preparer::insisting();
            if !runs_rust || settings.dump.is_some() {
                // SAFETY: the plan and the inputs are this launch's, whose arguments are borrowed.
                let prepared = unsafe { preparer.prepare(known, &request, &inputs, &common.statics) }?;
                settings.dump.as_ref().map_or(Ok(()), |folder| prepared.variant.dump_once(folder))?;
                self.queue.gpu().map_or(Ok(()), |gpu| gpu.make_ready(common, prepared))?;
            }
            Ok(Some(ReadyLaunch { request, inputs, prepared: preparer.latest.filter(|_| !runs_rust) }))
        })
    }
}
