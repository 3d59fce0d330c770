//! The barrier for a whole grid, at which each block arrives once its own threads have met.

use super::block::{Block, Thread, Wait};
use super::divergence::place_of;
use super::machine::Machine;
use std::mem;

impl Block {
    /// The first thread at the block's grid barrier, with its number and the call at which it waits.
    fn leader(&self) -> Option<(usize, &Thread, Wait)> {
        let number = self.at_grid_barrier?;
        Some((number, &self.threads[number], self.threads[number].wait?))
    }

    fn name(&self) -> String {
        let [x, y, z] = self.index;
        format!("block ({x}, {y}, {z})")
    }
}

impl Machine {
    /// Lets the `waiting` blocks go on, or fails if they diverge. All other blocks of the grid must be among `ended`.
    pub fn end_grid_barrier<'b>(&mut self, waiting: &mut [&mut Block], ended: impl Iterator<Item = &'b Block>) {
        let [first, others @ ..] = waiting else { return };
        let Some((number, leader, wait)) = first.leader() else { return };
        let elsewhere = others.iter().find_map(|block| {
            let (_, thread, wait) = block.leader().filter(|(_, thread, _)| !thread.waits_with(leader))?;
            Some(place_of(&block.name(), thread, &wait))
        });
        let here = || place_of(&first.name(), leader, &wait);
        let report = match elsewhere {
            Some(elsewhere) => Some(format!(
                "divergent blocks wait for each other at different places:{}{elsewhere}\n\
                 help: all threads of the grid that have not returned must reach the same call, through the same calls",
                here()
            )),
            None => skipper(leader, ended).map(|skipper| {
                format!(
                    "divergent blocks: some skip a call and go on:{}{skipper}\n\
                     help: all threads that have not returned must make the call, so move it out of the condition",
                    here()
                )
            }),
        };
        if let Some(report) = report {
            // A fault names the machine's own block.
            mem::swap(&mut self.block, first);
            self.fail(number, wait.at, report);
            return mem::swap(&mut self.block, first);
        }
        self.spins.progress();
        if let Some(checker) = &mut self.watch.checker {
            checker.order.grid_barrier();
        }
        waiting.iter_mut().for_each(|block| block.pass_grid_barrier());
    }
}

/// The line for the first of the `ended` blocks that skipped the call at which `leader` waits, and wrote to memory later.
fn skipper<'b>(leader: &Thread, ended: impl Iterator<Item = &'b Block>) -> Option<String> {
    ended.take_while(|_| leader.trail.is_in_a_section()).find_map(|block| {
        let write = block.threads.iter().find(|thread| thread.trail.went_past(&leader.trail))?.trail.last_write?;
        Some(format!("\n  {} past it, with a write at {write}", block.name()))
    })
}
