//! What all pairs share: making their data, checking and timing both sides, and printing the figures.

mod contest;
mod data;
mod table;
#[cfg(test)]
mod tests;
mod twin;

pub use contest::{Bench, Outcome};
pub use data::{Approximate, Data, Float4, Graph};
pub use twin::{Argument, Call};

use super::GROUPS;
use crate::Result;
use contest::Task;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use table::Table;
use warpsmith::{Device, Simulator};

pub struct Pair {
    pub name: &'static str,
    /// The twin's source, which `prelude.cu` precedes.
    pub cuda: &'static str,
    /// Makes the data, and ends in [`Bench::contest`].
    pub run: fn(&Bench) -> Result<Outcome>,
}

pub struct Group {
    pub name: &'static str,
    pub summary: Summary,
    pub pairs: &'static [Pair],
}

/// The line that sums a group up.
#[derive(PartialEq)]
pub enum Summary {
    /// `NAME geomean R worst R`. These groups also count towards the figure for all kernels.
    Geomean,
    /// `NAME`, and then each pair's ratio, after what the pair's name adds to the group's.
    EachRatio,
}

/// The pairs that the command line asks for.
pub struct Selection(Vec<&'static Pair>);

impl Selection {
    /// Each name is a pair's or a group's. No names select all pairs.
    pub fn new(names: &[String]) -> Result<Self> {
        let all = || GROUPS.iter().flat_map(|group| group.pairs.iter().map(move |pair| (group, pair)));
        let matches = |name: &String, group: &Group, pair: &Pair| name == group.name || name == pair.name;
        if let Some(unknown) = names.iter().find(|name| !all().any(|(group, pair)| matches(name, group, pair))) {
            let groups = Vec::from_iter(GROUPS.iter().map(|group| group.name)).join(", ");
            let pairs = Vec::from_iter(all().map(|(_, pair)| pair.name)).join(", ");
            return Err(format!("`{unknown}` is neither a group ({groups}) nor a pair ({pairs})").into());
        }
        let chosen = all().filter(|(group, pair)| names.is_empty() || names.iter().any(|it| matches(it, group, pair)));
        Ok(Self(chosen.map(|(_, pair)| pair).collect()))
    }

    /// Checks and times each pair on a GPU, and prints its row.
    pub fn time(&self, device: &Device, architecture: &str) -> Table {
        let mut table = Table::begin();
        for pair in &self.0 {
            table.add(pair.name, pair.attempt(device, Task::Time { architecture }));
        }
        table
    }

    /// Compiles both sides of each pair at the full sizes, and writes the results into `folder`. Needs no GPU.
    pub fn write_sources(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
        self.perform(&Simulator::new().checkers(false).build()?, Task::WriteSources { folder })
    }

    fn perform(&self, device: &Device, task: Task) -> Result<()> {
        let failed = self.0.iter().filter(|pair| pair.attempt(device, task).is_none());
        none_failed(&Vec::from_iter(failed.map(|pair| pair.name)))
    }
}

impl Pair {
    /// Prints a failure with the pair's name, and gives `None` for it, so that the other pairs still run.
    fn attempt(&'static self, device: &Device, task: Task) -> Option<Outcome> {
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.run)(&Bench { device, pair: self, task })));
        let outcome = outcome.unwrap_or_else(|_| Err("it panicked".into()));
        // A fault that is still pending would otherwise be blamed on the next pair.
        let waited = device.sync();
        let outcome = outcome.and_then(|outcome| Ok(waited.map(|()| outcome)?));
        outcome.inspect_err(|error| eprintln!("error: the pair `{}` failed: {error}", self.name)).ok()
    }
}

fn none_failed(failed: &[&str]) -> Result<()> {
    if failed.is_empty() { Ok(()) } else { Err(format!("these pairs failed: {}", failed.join(", ")).into()) }
}
