//! The harness that a batch of kernels calls.

use super::arguments::{Arguments, Cell, Element, Node, Numbers, Part};
use crate::compare::{devices, message, watched};
use crate::random::Random;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

/// On how many launches each kernel runs.
const ROUNDS: usize = 6;
/// A launch of this many threads may be merged. Most of them return at once.
const MANY_THREADS: usize = 1 << 20;

/// Where a thread of the plain twin stands.
#[derive(Clone, Copy)]
pub struct Position {
    pub thread: [usize; 2],
    pub block: [usize; 2],
    pub blocks: usize,
}

/// The atomics that kernels use, for the plain twin.
pub trait Atomics {
    fn atomic_add(&mut self, index: usize, value: u32);
}

impl Atomics for [u32] {
    fn atomic_add(&mut self, index: usize, value: u32) {
        self[index] = self[index].wrapping_add(value);
    }
}

pub type Plain<I, O> =
    fn(Position, Numbers, &[I], &[I], &[u32], &[i32], &[u32], &[Node], &mut [O], &mut [Cell], &mut [u32]);

/// The arguments of a kernel, on a device.
pub struct Slices<'a, I, O> {
    /// Makes each round an instance of its own, so that it gets the variant of its own proof.
    pub round: usize,
    pub numbers: Numbers,
    pub x: BufferSlice<'a, I>,
    pub z: BufferSlice<'a, I>,
    pub index: BufferSlice<'a, u32>,
    pub signed: BufferSlice<'a, i32>,
    pub starts: BufferSlice<'a, u32>,
    pub nodes: BufferSlice<'a, Node>,
    pub out: BufferSliceMut<'a, O>,
    pub cells: BufferSliceMut<'a, Cell>,
    pub counts: BufferSliceMut<'a, u32>,
}

/// Runs the kernel on a grid.
pub type Launcher<I, O> = fn(&Device, Slices<I, O>, (usize, usize)) -> Result<()>;

pub struct Program<I, O> {
    pub seed: u64,
    pub block: [usize; 2],
    pub is_elementwise: bool,
    pub plain: Plain<I, O>,
    pub launch: Launcher<I, O>,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    /// All buffers that the kernel may write, as text, in which all NaNs are alike.
    Finished(String),
    /// The global position and the message of each thread that may be the first to fault.
    Faulted(BTreeSet<([usize; 2], String)>),
}

impl<I: Element, O: Element> Program<I, O> {
    /// The blocks that have work, and the grid, which is sometimes far larger.
    fn grids(&self, Numbers { n, width, .. }: Numbers, random: &mut Random) -> [[usize; 2]; 2] {
        let threads = if self.block[1] > 1 { [width, n / width] } else { [n, 1] };
        let needed = [0, 1].map(|axis| threads[axis].div_ceil(self.block[axis]));
        let is_large = self.is_elementwise && !random.one_in(4);
        let more = if is_large { MANY_THREADS / (self.block[0] * self.block[1] * needed[1]) + 1 } else { 0 };
        [needed, [needed[0] + more + random.below(2), needed[1]]]
    }

    fn in_rust(&self, mut all: Arguments<I, O>, [needed, grid]: [[usize; 2]; 2]) -> Outcome {
        let mut faults = BTreeSet::new();
        for global in (0..needed[1] * self.block[1]).flat_map(|y| (0..needed[0] * self.block[0]).map(move |x| [x, y])) {
            let thread = [0, 1].map(|axis| global[axis] % self.block[axis]);
            let at = Position { thread, block: [0, 1].map(|axis| global[axis] / self.block[axis]), blocks: grid[0] };
            let Arguments { numbers, x, z, index, signed, starts, nodes, out, cells, counts } = &mut all;
            let ran = catch_unwind(AssertUnwindSafe(|| {
                let (index, signed, starts, nodes) = (index.get(), signed.get(), starts.get(), nodes.get());
                (self.plain)(
                    at,
                    *numbers,
                    x.get(),
                    z.get(),
                    index,
                    signed,
                    starts,
                    nodes,
                    out.get(),
                    cells.get(),
                    counts.get(),
                )
            }));
            faults.extend(ran.err().map(|panic| (global, message(&*panic))));
        }
        match faults.is_empty() {
            true => Outcome::Finished(format!("{:?}", (all.out.whole, all.cells.whole, all.counts.whole))),
            false => Outcome::Faulted(faults),
        }
    }

    fn on(&self, dev: &Device, round: usize, all: &Arguments<I, O>, grid: [usize; 2]) -> Result<Outcome> {
        fn upload<T: DeviceCopy>(dev: &Device, part: &Part<T>) -> Result<Buffer<T>> {
            dev.upload(&part.whole)
        }
        let (x, z, index) = (upload(dev, &all.x)?, upload(dev, &all.z)?, upload(dev, &all.index)?);
        let (signed, starts, nodes) = (upload(dev, &all.signed)?, upload(dev, &all.starts)?, upload(dev, &all.nodes)?);
        let (mut out, mut cells, mut counts) =
            (upload(dev, &all.out)?, upload(dev, &all.cells)?, upload(dev, &all.counts)?);
        let slices = Slices {
            round,
            numbers: all.numbers,
            x: x.slice(all.x.range.clone()),
            z: z.slice(all.z.range.clone()),
            index: index.slice(all.index.range.clone()),
            signed: signed.slice(all.signed.range.clone()),
            starts: starts.slice(all.starts.range.clone()),
            nodes: nodes.slice(all.nodes.range.clone()),
            out: out.slice_mut(all.out.range.clone()),
            cells: cells.slice_mut(all.cells.range.clone()),
            counts: counts.slice_mut(all.counts.range.clone()),
        };
        match (self.launch)(dev, slices, (grid[0], grid[1])) {
            Ok(()) => Ok(Outcome::Finished(format!("{:?}", (out.to_vec()?, cells.to_vec()?, counts.to_vec()?)))),
            Err(Error::Fault(fault)) => {
                let global =
                    [fault.block.x * self.block[0] + fault.thread.x, fault.block.y * self.block[1] + fault.thread.y];
                Ok(Outcome::Faulted([(global, fault.message)].into()))
            }
            Err(error) => Err(error),
        }
    }

    /// How many of the launches end in a fault, or how one disagrees.
    pub fn check(&self, name: &str, dev: &Device) -> std::result::Result<usize, String> {
        let (mut random, mut faulted) = (Random::new(!self.seed), 0);
        for round in 0..ROUNDS {
            let arguments = Arguments::new(&mut random);
            let grids = self.grids(arguments.numbers, &mut random);
            let expected = self.in_rust(arguments.clone(), grids);
            let got =
                watched(self.seed, || catch_unwind(AssertUnwindSafe(|| self.on(dev, round, &arguments, grids[1]))));
            let got = match (got, &expected) {
                (Ok(Ok(Outcome::Faulted(got))), Outcome::Faulted(allowed)) if got.is_subset(allowed) => {
                    faulted += 1;
                    continue;
                }
                (Ok(Ok(got)), _) if got == expected => continue,
                (Ok(Ok(got)), _) => format!("{got:?}"),
                (Ok(Err(error)), _) => error.to_string(),
                (Err(panic), _) => format!("warpsmith panicked: {}", message(&*panic)),
            };
            return Err(format!(
                "program {} disagrees on {name}\n  given    {arguments:?} on the grid {:?}\n  expected {expected:?}\n  got      {got}",
                self.seed, grids[1]
            ));
        }
        Ok(faulted)
    }
}

pub type Check = fn(&str, &Device) -> std::result::Result<usize, String>;

/// Checks the programs on a GPU or on the generated C, and prints each disagreement and a summary. The simulator runs no
/// variant, so it is left out.
pub fn main(checks: &[Check]) -> ExitCode {
    std::panic::set_hook(Box::new(|_| {}));
    let Ok(Some((name, dev))) = devices().inspect_err(|error| println!("{error}")).map(|mut all| all.pop()) else {
        return ExitCode::FAILURE;
    };
    let workers = std::thread::available_parallelism().map_or(1, usize::from);
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let work = |first: usize| {
            // A stream of its own keeps one worker's fault from another's wait.
            let dev = if dev.is_simulator() { Ok(testkit::host_c()) } else { dev.new_stream() };
            let dev = dev.expect("the device opens another stream");
            scope.spawn(move || {
                Vec::from_iter(checks.iter().skip(first).step_by(workers).map(|check| check(name, &dev)))
            })
        };
        let handles = Vec::from_iter((0..workers).map(work));
        handles.into_iter().flat_map(|handle| handle.join().expect("a worker catches its panics")).collect()
    });
    outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).for_each(|disagreement| println!("{disagreement}"));
    let (agreed, faulted) = (outcomes.iter().flatten().count(), outcomes.iter().flatten().sum::<usize>());
    println!(
        "{agreed} of {} programs agree with plain Rust on {name}; {faulted} of their {} runs end in a fault",
        checks.len(),
        agreed * ROUNDS
    );
    if agreed == checks.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
