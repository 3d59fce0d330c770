//! What a batch of programs calls: runs each on several inputs, as plain Rust and on every back end.

use crate::random::Random;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

/// The length of `ints` and of `floats`.
pub const RESULTS: usize = 32;

/// On how many inputs each program runs.
const ROUNDS: usize = 8;

macro_rules! input {
    ($($name:ident: $ty:ty),*) => {
        /// Two values of each scalar type.
        #[repr(C)]
        #[derive(Clone, Copy, Debug, DeviceCopy)]
        pub struct Input {
            $(pub $name: [$ty; 2],)*
            pub f32s: [f32; 2],
            pub f64s: [f64; 2],
            pub bools: [bool; 2],
        }

        impl Input {
            fn new(random: &mut Random) -> Self {
                Self {
                    $($name: [(); 2].map(|()| random.integer(<$ty>::MIN as i128, <$ty>::MAX as i128) as $ty),)*
                    f32s: [(); 2].map(|()| random.float() as f32),
                    f64s: [(); 2].map(|()| random.float()),
                    bools: [(); 2].map(|()| random.one_in(2)),
                }
            }
        }
    };
}

input! {
    u8s: u8, u16s: u16, u32s: u32, u64s: u64, usizes: usize, i8s: i8, i16s: i16, i32s: i32, i64s: i64, isizes: isize
}

/// What stands for local arrays in plain Rust.
pub mod local {
    pub fn array<T: Clone + Default>(len: usize) -> Box<[T]> {
        vec![T::default(); len].into()
    }
}

pub type Launcher =
    fn(&Device, &Buffer<Input>, usize, i32, &mut Buffer<i32>, &mut Buffer<u64>, &mut Buffer<f64>) -> Result<()>;
pub type Plain = fn(&[Input], usize, i32, &mut [i32], &mut [u64], &mut [f64]);

pub struct Case {
    pub seed: u64,
    pub launch: Launcher,
    pub plain: Plain,
}

/// The [`Case`] of a generated module.
#[macro_export]
macro_rules! case {
    ($seed:literal, $module:ident) => {
        $crate::compare::Case {
            seed: $seed,
            launch: |dev, input, n, k, data, ints, floats| {
                device::$module::run(input, n, k, data, ints, floats).grid(1).run(dev)
            },
            plain: plain::$module::run,
        }
    };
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
    /// Floats are compared as text, which tells the two zeros apart but not two NaNs.
    Finished {
        data: Vec<i32>,
        ints: Vec<u64>,
        floats: String,
    },
    Faulted(String),
    Failed(String),
}

impl Case {
    fn in_rust(&self, &Arguments { input, n, k, ref data }: &Arguments) -> Outcome {
        let (mut data, mut ints, mut floats) = (data.clone(), vec![0; RESULTS], vec![0.0; RESULTS]);
        match catch_unwind(AssertUnwindSafe(|| (self.plain)(&[input], n, k, &mut data, &mut ints, &mut floats))) {
            Ok(()) => Outcome::Finished { data, ints, floats: format!("{floats:?}") },
            Err(panic) => {
                let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
                Outcome::Faulted(text.or(panic.downcast_ref().cloned()).unwrap_or_default())
            }
        }
    }

    fn on(&self, dev: &Device, Arguments { input, n, k, data }: &Arguments) -> Outcome {
        let run = || {
            let (mut data, mut ints, mut floats) = (dev.upload(data)?, dev.zeros(RESULTS)?, dev.zeros(RESULTS)?);
            (self.launch)(dev, &dev.upload(&[*input])?, *n, *k, &mut data, &mut ints, &mut floats)?;
            Ok(Outcome::Finished {
                data: data.to_vec()?,
                ints: ints.to_vec()?,
                floats: format!("{:?}", floats.to_vec()?),
            })
        };
        run().unwrap_or_else(|error| match error {
            Error::Fault(fault) => Outcome::Faulted(fault.message),
            other => Outcome::Failed(other.to_string()),
        })
    }

    /// Gives the number of inputs on which the program faults, or describes the first disagreement.
    fn check(&self, devices: &[(&str, Device)]) -> Result<usize, String> {
        let mut random = Random::new(!self.seed);
        let int = |random: &mut Random| random.integer(i32::MIN.into(), i32::MAX.into()) as i32;
        // The analysis reads these, so other values could each cost another compilation.
        let (n, k, len) = (random.integer(0, u64::MAX.into()) as usize, int(&mut random), 2 + random.below(5));
        let mut faults = 0;
        for _ in 0..ROUNDS {
            let arguments =
                Arguments { input: Input::new(&mut random), n, k, data: (0..len).map(|_| int(&mut random)).collect() };
            let expected = self.in_rust(&arguments);
            faults += usize::from(matches!(expected, Outcome::Faulted(_)));
            for (name, dev) in devices {
                let got = match self.on(dev, &arguments) {
                    got if got == expected => continue,
                    Outcome::Failed(error) => error,
                    got => format!("{got:?}"),
                };
                return Err(format!("on {name}\n  given    {arguments:?}\n  expected {expected:?}\n  got      {got}"));
            }
        }
        Ok(faults)
    }
}

/// The GPU that `WARPSMITH_DEVICE` names, or else the simulator and the generated C on the host.
fn devices() -> Result<Vec<(&'static str, Device)>> {
    if std::env::var("WARPSMITH_DEVICE").is_ok_and(|name| name.starts_with("cuda")) {
        return Ok(vec![("the GPU", Device::auto()?)]);
    }
    Ok(vec![("the simulator", Device::simulator()), ("the generated C", testkit::host_c())])
}

/// Checks the cases on all cores, and prints each disagreement and a summary.
pub fn main(cases: &[Case]) -> ExitCode {
    // Programs panic on purpose.
    std::panic::set_hook(Box::new(|_| {}));
    let [next, agreed, faults] = [0; 3].map(AtomicUsize::new);
    let work = || {
        let devices = devices()?;
        while let Some(case) = cases.get(next.fetch_add(1, Relaxed)) {
            match catch_unwind(AssertUnwindSafe(|| case.check(&devices))) {
                Ok(Ok(faulted)) => {
                    agreed.fetch_add(1, Relaxed);
                    faults.fetch_add(faulted, Relaxed);
                }
                Ok(Err(disagreement)) => println!("program {} disagrees {disagreement}", case.seed),
                Err(panic) => {
                    println!("program {} made warpsmith panic: {:?}", case.seed, panic.downcast_ref::<String>())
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
    match ran {
        Ok(names) => println!(
            "{agreed} of {} programs agree with plain Rust on {}; {faults} of their {} runs end in a fault",
            cases.len(),
            names[0],
            agreed * ROUNDS
        ),
        Err(error) => println!("{error}"),
    }
    if agreed == cases.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
