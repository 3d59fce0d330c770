//! Prints the pairs' figures.

use super::contest::{Figures, Outcome};
use super::{GROUPS, Group, Summary, none_failed};
use crate::{Result, timing};

pub struct Table {
    rows: Vec<(&'static str, Figures)>,
    failed: Vec<&'static str>,
}

impl Table {
    pub(super) fn begin() -> Self {
        println!("\npair               CUDA C ms  warpsmith ms  ratio  checks left  registers  in CUDA C");
        Self { rows: Vec::new(), failed: Vec::new() }
    }

    /// Prints a row. `None` stands for a pair that failed.
    pub(super) fn add(&mut self, name: &'static str, outcome: Option<Outcome>) {
        let Some(figures) = outcome.flatten() else {
            println!("{name:17} failed");
            return self.failed.push(name);
        };
        let (theirs, ours) = (figures.twin_seconds * 1e3, figures.our_seconds * 1e3);
        print!("{name:17} {theirs:10.4} {ours:13.4} {:6.3}", ours / theirs);
        println!(" {:12} {:10} {:10}", figures.report.checks_left, figures.report.registers, figures.twin_registers);
        self.rows.push((name, figures));
    }

    /// Prints the hand-tuned times, and a line for each group of which a pair was timed.
    pub fn print_summaries(&self) {
        println!();
        for (name, figures) in &self.rows {
            if let Some(tuned) = figures.tuned_seconds {
                let (of_plain, ours) = (tuned / figures.twin_seconds, figures.our_seconds / tuned);
                print!("hand-tuned {name:17} {:.4} ms, {of_plain:.2} of the plain CUDA C's time; ", tuned * 1e3);
                println!("warpsmith takes {ours:.2} of the tuned time");
            }
        }
        for group in GROUPS {
            let timed = self.timed(group);
            if timed.is_empty() {
                continue;
            }
            print!("{}", group.name);
            if group.summary == Summary::Geomean {
                let ratios = Vec::from_iter(timed.iter().map(|(_, ratio)| *ratio));
                print!(" {}{}", timing::summary(&ratios), shortfall(ratios.len(), group.pairs.len()));
            } else {
                for (name, ratio) in timed {
                    print!("{} {ratio:.2}", name.trim_start_matches(group.name).replace('_', " "));
                }
            }
            println!();
        }
    }

    /// Prints the line for all kernels: those with the ratios `others`, and the groups that have a mean.
    pub fn print_total(&self, others: &[f64]) {
        let groups = || GROUPS.iter().filter(|group| group.summary == Summary::Geomean);
        let mut ratios = others.to_vec();
        ratios.extend(groups().flat_map(|group| self.timed(group)).map(|(_, ratio)| ratio));
        let all = others.len() + groups().map(|group| group.pairs.len()).sum::<usize>();
        println!("all {}{}", timing::summary(&ratios), shortfall(ratios.len(), all));
    }

    /// Fails if a pair has failed.
    pub fn verdict(&self) -> Result<()> {
        none_failed(&self.failed)
    }

    /// The name and the ratio of each pair of `group` that was timed.
    fn timed(&self, group: &Group) -> Vec<(&'static str, f64)> {
        let rows = self.rows.iter().filter(|(name, _)| group.pairs.iter().any(|pair| pair.name == *name));
        rows.map(|(name, figures)| (*name, figures.our_seconds / figures.twin_seconds)).collect()
    }
}

/// Marks a mean that leaves kernels out.
fn shortfall(timed: usize, all: usize) -> String {
    if timed == all { String::new() } else { format!(" (only {timed} of {all} kernels)") }
}
