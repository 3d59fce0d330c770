//! The harness that a batch calls. It runs each program on several inputs, as plain Rust and on every back end.

use crate::inputs::{Arguments, Input};
use crate::plain::scheduler::{UNWRITTEN, run_block};
use crate::random::Random;
use std::any::Any;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

/// This many programs share a kernel, which picks one by its seed, so that they also share a compilation.
pub const GROUP: u64 = 10;

/// When a kernel is specialised on this in place of one seed, it contains all programs of its group.
pub const ANY_SEED: u64 = u64::MAX;

/// On how many inputs each program runs.
const ROUNDS: usize = 8;

/// How long one program may take, with its compilation.
const PATIENCE: Duration = Duration::from_secs(120);

pub type Launcher = fn(&Device, u64, &Buffer<Input>, usize, i32, &mut Buffer<i32>, &mut Buffer<u64>) -> Result<()>;
pub type Plain = fn(Input, u64, usize, i32, &mut [i32]) -> u64;

pub struct Group {
    pub blocks: usize,
    /// The number of threads in each block.
    pub threads: usize,
    pub launch: Launcher,
    /// Each seed, and its program as plain Rust.
    pub programs: &'static [(u64, Plain)],
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Finished {
        hashes: Vec<u64>,
        data: Vec<i32>,
    },
    /// The run faulted. Plain Rust gives the message of each thread that may be the first to fault, and a back end
    /// gives one.
    Faulted(BTreeSet<String>),
}

/// Why a program does not agree.
struct Disagreement {
    description: String,
    /// The error, if the launch failed other than by a fault. Another program in the same kernel may have caused it.
    error: Option<Error>,
}

/// How many runs were compared, and how many of them ended in a fault.
#[derive(Clone, Copy, Default)]
struct Tally {
    compared: usize,
    faulted: usize,
}

type Devices = [(&'static str, Device)];

impl Group {
    fn in_rust(&self, plain: Plain, Arguments { inputs, n, k, data }: &Arguments) -> Outcome {
        let parts: Vec<_> = data.chunks(data.len() / (self.blocks * self.threads)).enumerate().collect();
        let thread = |&(number, part): &(usize, &[i32])| {
            let (input, dice, n, k, mut part) = (inputs[number % inputs.len()], inputs[0].dice, *n, *k, part.to_vec());
            move || (plain(input, dice, n, k, &mut part), part)
        };
        let (mut hashes, mut data, mut faults) = (Vec::new(), Vec::new(), BTreeSet::new());
        for outcome in parts.chunks(self.threads).flat_map(|block| run_block(block.iter().map(thread).collect())) {
            match outcome {
                Some(Ok((hash, part))) => (_, _) = (hashes.push(hash), data.extend(part)),
                Some(Err(panic)) => _ = faults.insert(message(&*panic)),
                None => {}
            }
        }
        if faults.is_empty() { Outcome::Finished { hashes, data } } else { Outcome::Faulted(faults) }
    }

    fn on(&self, dev: &Device, only: u64, Arguments { inputs, n, k, data }: &Arguments) -> Result<Outcome> {
        let (mut data, mut hashes) = (dev.upload(data)?, dev.zeros(self.blocks * self.threads)?);
        match (self.launch)(dev, only, &dev.upload(inputs)?, *n, *k, &mut data, &mut hashes) {
            Ok(()) => Ok(Outcome::Finished { hashes: hashes.to_vec()?, data: data.to_vec()? }),
            Err(Error::Fault(fault)) => Ok(Outcome::Faulted([fault.message].into())),
            Err(error) => Err(error),
        }
    }

    /// Runs one program, in a kernel that holds the program `only`, or the whole group for [`ANY_SEED`].
    fn check(&self, (seed, plain): (u64, Plain), only: u64, devices: &Devices) -> Result<Tally, Disagreement> {
        let (mut random, mut tally) = (Random::new(seed.rotate_right(1) ^ 0x5eed), Tally::default());
        for _ in 0..ROUNDS {
            let arguments = Arguments::new(seed, self.blocks * self.threads, &mut random);
            let expected = self.in_rust(plain, &arguments);
            if matches!(&expected, Outcome::Faulted(faults) if faults.contains(UNWRITTEN)) {
                continue;
            }
            for (name, dev) in devices {
                let (got, error) = match catch_unwind(AssertUnwindSafe(|| self.on(dev, only, &arguments))) {
                    Ok(Ok(got)) if got.is_allowed_by(&expected) => continue,
                    Ok(Ok(got)) => (format!("{got:?}"), None),
                    Ok(Err(error)) => (error.to_string(), Some(error)),
                    Err(panic) => (format!("warpsmith panicked: {}", message(&*panic)), None),
                };
                let description =
                    format!("on {name}\n  given    {arguments:?}\n  expected {expected:?}\n  got      {got}");
                return Err(Disagreement { description, error });
            }
            tally.compared += 1;
            tally.faulted += usize::from(matches!(expected, Outcome::Faulted(_)));
        }
        Ok(tally)
    }

    /// Checks every program of the group. A program that fails in the group's kernel is checked again in a kernel of
    /// its own, since another program may have caused the failure.
    fn check_all(&self, devices: &Devices) -> Vec<Result<Tally, Disagreement>> {
        let check = |program: (u64, Plain), only| watched(program.0, || self.check(program, only, devices));
        let together: Vec<_> = self.programs.iter().map(|&program| check(program, ANY_SEED)).collect();
        if together.iter().all(Result::is_ok) {
            return together;
        }
        let again = |(&program, outcome): (&(u64, Plain), &Result<Tally, _>)| match outcome {
            Ok(tally) => Ok(*tally),
            Err(_) => check(program, program.0),
        };
        let alone: Vec<_> = self.programs.iter().zip(&together).map(again).collect();
        // The programs together may exceed a limit, such as that on shared memory. That is no disagreement.
        let is_limit = |outcome: &Result<_, Disagreement>| {
            matches!(outcome, Err(Disagreement { error: Some(Error::Limit { .. }), .. }))
        };
        if alone.iter().any(Result::is_err) || together.iter().any(is_limit) { alone } else { together }
    }
}

impl Outcome {
    fn is_allowed_by(&self, expected: &Self) -> bool {
        match (self, expected) {
            (Self::Faulted(got), Self::Faulted(allowed)) => got.is_subset(allowed),
            _ => self == expected,
        }
    }
}

pub(crate) fn message(panic: &dyn Any) -> String {
    panic.downcast_ref::<&str>().map(|text| text.to_string()).or(panic.downcast_ref().cloned()).unwrap_or_default()
}

/// Ends the process if `work` hangs, since nothing else can stop it.
pub(crate) fn watched<T>(seed: u64, work: impl FnOnce() -> T) -> T {
    let (done, watch) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if watch.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            println!("program {seed} did not end within {PATIENCE:?}");
            std::process::exit(1);
        }
    });
    let result = work();
    drop(done);
    result
}

/// The GPU that `WARPSMITH_DEVICE` names, or else the simulator and the generated C on the host.
pub(crate) fn devices() -> Result<Vec<(&'static str, Device)>> {
    if std::env::var("WARPSMITH_DEVICE").is_ok_and(|name| name.starts_with("cuda")) {
        return Ok(vec![("the GPU", Device::auto()?)]);
    }
    Ok(vec![("the simulator", Device::simulator()), ("the generated C", testkit::host_c())])
}

/// Checks the programs on all cores, and prints each disagreement and a summary.
pub fn main(groups: &[Group]) -> ExitCode {
    // Programs panic on purpose.
    std::panic::set_hook(Box::new(|_| {}));
    let [next, agreed, compared, faulted] = [0; 4].map(AtomicUsize::new);
    let work = || {
        let devices = devices()?;
        while let Some(group) = groups.get(next.fetch_add(1, Relaxed)) {
            for ((seed, _), outcome) in group.programs.iter().zip(group.check_all(&devices)) {
                match outcome {
                    Ok(tally) => {
                        agreed.fetch_add(1, Relaxed);
                        compared.fetch_add(tally.compared, Relaxed);
                        faulted.fetch_add(tally.faulted, Relaxed);
                    }
                    Err(disagreement) => println!("program {seed} disagrees {}", disagreement.description),
                }
            }
        }
        Ok(devices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" and "))
    };
    let workers = std::thread::available_parallelism().map_or(1, usize::from);
    let ran: Result<Vec<String>> = std::thread::scope(|scope| {
        let handles: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        handles.into_iter().map(|handle| handle.join().expect("a worker catches its panics")).collect()
    });
    let [agreed, compared, faulted] = [agreed, compared, faulted].map(AtomicUsize::into_inner);
    let count: usize = groups.iter().map(|group| group.programs.len()).sum();
    match ran {
        Ok(names) => println!(
            "{agreed} of {count} programs agree with plain Rust on {}; {faulted} of their {compared} runs end in a fault",
            names[0]
        ),
        Err(error) => println!("{error}"),
    }
    if agreed == count { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
