//! Which grids a device holds at once: the size for `.resident_grid()`, and the limit for a kernel with `grid::sync()`.
//!
//! The grid feeds the proof and the sizes of arrays, and so the registers and the shared memory that decide how many
//! blocks fit. So a size is only known to fit once a launch of that very size has been looked at.

use super::argument::Argument;
use super::occupancy::Occupancy;
use super::plan::Plan;
use super::recent::Recent;
use super::request::{GridSize, Request};
use super::sizes;
use crate::compile::ir::MOST_RESIDENT_BLOCKS;
use crate::host::{Device, Properties};
use crate::{Error, Result, sim};

/// What a look at one launch finds.
pub(super) struct Room {
    /// How many blocks the launch has.
    pub wanted: usize,
    /// How many such blocks are resident at once.
    pub resident: usize,
}

impl Room {
    /// The room on `card` for blocks whose threads have this many registers.
    pub fn on_card(plan: &Plan, card: &Properties, registers: usize) -> Self {
        let resident = blocks_on_card(card, plan.geometry.block_size(), registers, plan.shared.peak() as usize);
        Self { wanted: plan.geometry.blocks(), resident }
    }

    fn is_enough(&self) -> bool {
        self.wanted <= self.resident
    }
}

fn blocks_on_card(card: &Properties, threads: usize, registers: usize, shared_bytes: usize) -> usize {
    let known = Occupancy::of(card, threads, registers, shared_bytes).map(|occupancy| occupancy.blocks);
    let blocks = known.unwrap_or(card.threads_per_multiprocessor / threads);
    (blocks * card.multiprocessors).min(MOST_RESIDENT_BLOCKS)
}

/// `request` with a resident grid: the one that it has, or the largest if it asks for that. A grid of its own that is
/// too large is refused. `holder` names what holds the blocks, and `look` finds the room for a request.
pub(super) fn fit(
    request: &Request,
    card: &Properties,
    holder: &dyn std::fmt::Display,
    mut look: impl FnMut(&Request) -> Result<Room>,
) -> Result<Request> {
    let mut fitted = request.clone();
    let threads = sizes::block(request)?.iter().product::<u32>() as usize;
    let refused = match request.fills_device {
        true => None,
        false => match look(request)? {
            room if room.is_enough() => return Ok(fitted),
            room => Some(room.wanted),
        },
    };
    let mut blocks = blocks_on_card(card, threads, 0, 0).min(refused.map_or(usize::MAX, |wanted| wanted - 1));
    while blocks > 0 {
        fitted.set_grid(GridSize::Blocks([blocks, 1, 1]));
        match look(&fitted)? {
            room if room.is_enough() => break,
            room => blocks = room.resident,
        }
    }
    let name = request.kernel.name;
    match refused {
        _ if blocks == 0 => Err(Error::limit(format!("{holder} cannot hold one block of kernel `{name}`"))),
        None => Ok(fitted),
        Some(wanted) => Err(Error::limit(format!(
            "kernel `{name}` calls `grid::sync()` and is launched with {wanted} blocks, but the limit is {blocks}: \
             {holder} holds no more of them at once\n\
             help: launch it with `.resident_grid()`, and let each thread loop in steps of `grid::threads()`"
        ))),
    }
}

impl Device {
    /// As [`fit`], for this device.
    pub(super) fn fit(&self, request: &Request, arguments: &[Argument], all_checks: bool) -> Result<Request> {
        fit(request, &self.queue.common.properties, self, |request| self.room(request, arguments, all_checks))
    }

    fn room(&self, request: &Request, arguments: &[Argument], all_checks: bool) -> Result<Room> {
        let common = &self.queue.common;
        Recent::with(|Recent { plans, inputs, preparer }| {
            let known = plans.get(request, arguments, common, all_checks)?;
            // Registers are not known before the kernel is compiled, and never on the simulator.
            let mut room = Room::on_card(&known.plan, &common.properties, 0);
            match self.queue.gpu() {
                None if common.is_dry_run() => {}
                None => {
                    let Plan { instance, geometry, .. } = &known.plan;
                    let simulated = sim::resident_blocks(instance.frames, instance.memory.local, geometry.block_size());
                    room.resident = room.resident.min(simulated);
                }
                Some(gpu) if room.is_enough() && room.wanted > 0 => {
                    for argument in arguments {
                        inputs.push(argument.for_later(&self.queue)?);
                    }
                    // SAFETY: the plan and the inputs are this launch's, whose arguments are borrowed.
                    let prepared = unsafe { preparer.prepare(known, request, inputs, &common.statics) }?;
                    room.resident = gpu.resident_blocks(common, prepared)?;
                }
                Some(_) => {}
            }
            Ok(room)
        })
    }
}
