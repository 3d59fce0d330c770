//! What a batch of programs calls: runs each on several inputs, as plain Rust and on every back end.

use crate::random::Random;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

/// This many programs share a kernel, which picks one by its seed, so that they also share a compilation.
pub const GROUP: u64 = 10;

/// On how many inputs each program runs.
const ROUNDS: usize = 8;

/// How long one program may take, with its compilation.
const PATIENCE: Duration = Duration::from_secs(45);

macro_rules! scalars {
    ($($name:ident: $ty:ty),*) => {
        #[repr(C)]
        #[derive(Clone, Copy, Debug, DeviceCopy)]
        pub struct Scalars {
            $(pub $name: $ty,)*
            pub of_f32: f32,
            pub of_f64: f64,
            pub of_bool: bool,
        }

        impl Scalars {
            fn new(random: &mut Random) -> Self {
                Self {
                    $($name: random.integer(<$ty>::MIN as i128, <$ty>::MAX as i128) as $ty,)*
                    of_f32: random.float() as f32,
                    of_f64: random.float(),
                    of_bool: random.one_in(2),
                }
            }
        }
    };
}

scalars! {
    of_u8: u8, of_u16: u16, of_u32: u32, of_u64: u64, of_usize: usize,
    of_i8: i8, of_i16: i16, of_i32: i32, of_i64: i64, of_isize: isize
}

#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Input {
    /// That of the program to run.
    pub seed: u64,
    pub a: Scalars,
    pub b: Scalars,
}

/// What stands for local arrays in plain Rust.
pub mod local {
    pub fn array<T: Clone + Default>(len: usize) -> Box<[T]> {
        vec![T::default(); len].into()
    }
}

pub type Launcher = fn(&Device, &Buffer<Input>, usize, i32, &mut Buffer<i32>, &mut Buffer<u64>) -> Result<()>;
pub type Plain = fn(Input, usize, i32, &mut [i32]) -> u64;

pub struct Group {
    pub launch: Launcher,
    /// Each seed, and its program as plain Rust.
    pub programs: &'static [(u64, Plain)],
}

#[derive(Debug)]
struct Arguments {
    input: Input,
    n: usize,
    k: i32,
    data: Vec<i32>,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Finished { hash: u64, data: Vec<i32> },
    Faulted(String),
    Failed(String),
}

impl Arguments {
    fn new(seed: u64, random: &mut Random) -> Self {
        // The analysis reads these, so a group shares them, or each program would need a variant of its own.
        let mut shared = Random::new(!(seed / GROUP));
        let (Scalars { of_usize: n, of_i32: k, .. }, len) = (Scalars::new(&mut shared), 2 + shared.below(5));
        let input = Input { seed, a: Scalars::new(random), b: Scalars::new(random) };
        Self { input, n, k, data: (0..len).map(|_| Scalars::new(random).of_i32).collect() }
    }

    fn in_rust(&self, plain: Plain) -> Outcome {
        let mut data = self.data.clone();
        match catch_unwind(AssertUnwindSafe(|| plain(self.input, self.n, self.k, &mut data))) {
            Ok(hash) => Outcome::Finished { hash, data },
            Err(panic) => Outcome::Faulted(message(&*panic)),
        }
    }

    fn on(&self, dev: &Device, launch: Launcher) -> Outcome {
        let run = || {
            let (mut data, mut hash) = (dev.upload(&self.data)?, dev.zeros(1)?);
            launch(dev, &dev.upload(&[self.input])?, self.n, self.k, &mut data, &mut hash)?;
            Ok(Outcome::Finished { hash: hash.to_vec()?[0], data: data.to_vec()? })
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(Error::Fault(fault))) => Outcome::Faulted(fault.message),
            Ok(Err(error)) => Outcome::Failed(error.to_string()),
            Err(panic) => Outcome::Failed(format!("warpsmith panicked: {}", message(&*panic))),
        }
    }
}

fn message(panic: &dyn Any) -> String {
    panic.downcast_ref::<&str>().map(|text| text.to_string()).or(panic.downcast_ref().cloned()).unwrap_or_default()
}

/// Gives the number of inputs on which a program faults, or describes its first disagreement.
fn check(seed: u64, plain: Plain, launch: Launcher, devices: &[(&str, Device)]) -> Result<usize, String> {
    let (mut random, mut faults) = (Random::new(seed.rotate_right(1) ^ 0x5eed), 0);
    for _ in 0..ROUNDS {
        let arguments = Arguments::new(seed, &mut random);
        let expected = arguments.in_rust(plain);
        faults += usize::from(matches!(expected, Outcome::Faulted(_)));
        for (name, dev) in devices {
            let got = match arguments.on(dev, launch) {
                got if got == expected => continue,
                Outcome::Failed(error) => error,
                got => format!("{got:?}"),
            };
            return Err(format!("on {name}\n  given    {arguments:?}\n  expected {expected:?}\n  got      {got}"));
        }
    }
    Ok(faults)
}

/// Ends the process if `work` hangs, since nothing else can stop it.
fn watched<T>(seed: u64, work: impl FnOnce() -> T) -> T {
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
fn devices() -> Result<Vec<(&'static str, Device)>> {
    if std::env::var("WARPSMITH_DEVICE").is_ok_and(|name| name.starts_with("cuda")) {
        return Ok(vec![("the GPU", Device::auto()?)]);
    }
    Ok(vec![("the simulator", Device::simulator()), ("the generated C", testkit::host_c())])
}

/// Checks the programs on all cores, and prints each disagreement and a summary.
pub fn main(groups: &[Group]) -> ExitCode {
    // Programs panic on purpose.
    std::panic::set_hook(Box::new(|_| {}));
    let [next, agreed, faults] = [0; 3].map(AtomicUsize::new);
    let work = || {
        let devices = devices()?;
        while let Some(group) = groups.get(next.fetch_add(1, Relaxed)) {
            for &(seed, plain) in group.programs {
                match watched(seed, || check(seed, plain, group.launch, &devices)) {
                    Ok(faulted) => {
                        agreed.fetch_add(1, Relaxed);
                        faults.fetch_add(faulted, Relaxed);
                    }
                    Err(disagreement) => println!("program {seed} disagrees {disagreement}"),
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
    let (agreed, faults) = (agreed.into_inner(), faults.into_inner());
    let count: usize = groups.iter().map(|group| group.programs.len()).sum();
    match ran {
        Ok(names) => println!(
            "{agreed} of {count} programs agree with plain Rust on {}; {faults} of their {} runs end in a fault",
            names[0],
            agreed * ROUNDS
        ),
        Err(error) => println!("{error}"),
    }
    if agreed == count { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
