//! Checks, times or compiles the two sides of one pair.

use super::Pair;
use super::data::{Approximate, Data};
use super::twin::{Call, Loaded, Twin};
use crate::{Result, timing};
use fastrand::Rng;
use std::path::Path;
use warpsmith::{Buffer, Device, DeviceCopy, Launch, Report};

/// How many results are compared with plain Rust at the full sizes, evenly spread from the first to the last.
const SAMPLES: usize = 200;

/// The architecture that sources are written for.
const ARCHITECTURE: &str = "sm_90";

#[derive(Clone, Copy)]
pub enum Task<'a> {
    /// Checks and times both sides at the full sizes, on a GPU.
    Time { architecture: &'a str },
    /// Compiles both sides at the full sizes, and runs neither.
    WriteSources { folder: &'a Path },
    /// Checks every result of the Rust kernel at small sizes.
    #[cfg(test)]
    Check,
}

/// What a pair makes its data with.
pub struct Bench<'a> {
    pub device: &'a Device,
    pub(super) pair: &'static Pair,
    pub(super) task: Task<'a>,
}

/// The figures, if the task was to time the pair.
pub type Outcome = Option<Figures>;

pub struct Figures {
    pub twin_seconds: f64,
    pub our_seconds: f64,
    pub tuned_seconds: Option<f64>,
    pub twin_registers: usize,
    pub report: Report,
}

impl Bench<'_> {
    /// `full` in the benchmark, and `small` in its tests.
    pub fn size<T>(&self, full: T, small: T) -> T {
        if matches!(self.task, Task::Time { .. } | Task::WriteSources { .. }) { full } else { small }
    }

    /// An input whose element `index` is `element(rng, index)`.
    #[track_caller]
    pub fn generate<T: DeviceCopy>(
        &self,
        len: usize,
        mut element: impl FnMut(&mut Rng, usize) -> T,
    ) -> Result<Data<T>> {
        self.build(len, |rng| (0..len).map(|index| element(rng, index)).collect())
    }

    /// An input of `len` elements that `make` gives all at once. Where no kernel runs, `make` is not called and the
    /// host's copy is empty. The caller's line seeds the generator, so that two inputs differ.
    #[track_caller]
    pub fn build<T: DeviceCopy>(&self, len: usize, make: impl FnOnce(&mut Rng) -> Vec<T>) -> Result<Data<T>> {
        if matches!(self.task, Task::WriteSources { .. }) {
            return Ok(Data { host: Vec::new(), device: self.device.zeros(len)? });
        }
        let seed = std::panic::Location::caller().line();
        let host = make(&mut Rng::with_seed(seed.into()));
        assert_eq!(host.len(), len, "an input has another length than was stated");
        Ok(Data { device: self.device.upload(&host)?, host })
    }

    /// Begins the comparison. Each side is checked on an output that starts as a copy of `start`.
    pub fn contest<'a, T: Approximate>(&'a self, start: &'a Buffer<T>, twin: Call<'a>) -> Contest<'a, T> {
        Contest { bench: self, start, twin, tuned: None, tolerance: 0.0, before_each: &|| Ok(()) }
    }
}

pub struct Contest<'a, T: DeviceCopy> {
    bench: &'a Bench<'a>,
    start: &'a Buffer<T>,
    twin: Call<'a>,
    tuned: Option<Call<'a>>,
    tolerance: f64,
    before_each: &'a dyn Fn() -> warpsmith::Result<()>,
}

/// Does something with a launch.
type Go<'a, const N: usize> = &'a mut dyn FnMut(Launch<'_, N>) -> warpsmith::Result<()>;

/// Hands the Rust kernel's launch for an output to a [`Go`].
type Ours<'a, T, const N: usize> = &'a dyn Fn(&mut Buffer<T>, Go<N>) -> warpsmith::Result<()>;

/// What an element of the output must be after one launch, in plain Rust.
type Expected<'a, T> = &'a dyn Fn(usize) -> T;

impl<'a, T: Approximate> Contest<'a, T> {
    /// Adds a hand-tuned kernel of the same CUDA C source as a third side.
    pub fn tuned(self, tuned: Call<'a>) -> Self {
        Self { tuned: Some(tuned), ..self }
    }

    /// Allows this [`Approximate::error`]. Without this call, results must be equal.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Enqueues this work before each launch of each side. Its time counts for all sides alike.
    pub fn before_each(self, before_each: &'a dyn Fn() -> warpsmith::Result<()>) -> Self {
        Self { before_each, ..self }
    }

    /// `ours` hands the Rust kernel's launch for an output to its second argument. `expected` gives an element of that
    /// output in plain Rust. Timing repeats the launch on one output, so the work must not depend on what that holds.
    pub fn run<const N: usize>(
        self,
        ours: impl Fn(&mut Buffer<T>, Go<N>) -> warpsmith::Result<()>,
        expected: impl Fn(usize) -> T,
    ) -> Result<Outcome> {
        let output = &mut self.bench.device.zeros(self.start.len())?;
        match self.bench.task {
            Task::Time { architecture } => self.time(architecture, output, &ours, &expected).map(Some),
            Task::WriteSources { folder } => self.write_sources(folder, output, &ours).map(|()| None),
            #[cfg(test)]
            Task::Check => {
                let found = self.results(output, |output| self.launch_ours(output, &ours))?;
                self.agree("warpsmith and plain Rust", &found, 0..found.len(), &expected).map(|()| None)
            }
        }
    }

    fn time<const N: usize>(
        &self,
        architecture: &str,
        output: &mut Buffer<T>,
        ours: Ours<T, N>,
        expected: Expected<T>,
    ) -> Result<Figures> {
        let device = self.bench.device;
        let report = ask(output, ours, |launch| launch.compile_for(architecture))?;
        let compiled = Twin::compile(self.bench.pair.cuda, architecture)?;
        let twin = compiled.load(device, &self.twin, output)?;
        let tuned = self.tuned.as_ref().map(|call| compiled.load(device, call, output)).transpose()?;
        let launch = |loaded: &Loaded| {
            (self.before_each)()?;
            // SAFETY: each pair's call suits its kernel, and the call's buffers and `output` outlive this function.
            unsafe { loaded.launch() }
        };

        let last = output.len() - 1;
        let samples = || (0..SAMPLES).map(|sample| sample * last / (SAMPLES - 1));
        let found = self.results(output, |output| self.launch_ours(output, ours))?;
        self.agree("warpsmith and plain Rust", &found, samples(), expected)?;
        for (side, loaded) in [("the CUDA C", Some(&twin)), ("the tuned CUDA C", tuned.as_ref())] {
            let Some(loaded) = loaded else { continue };
            let theirs = self.results(output, |_| launch(loaded))?;
            self.agree(&format!("{side} and plain Rust"), &theirs, samples(), expected)?;
            self.agree(&format!("warpsmith and {side}"), &found, 0..found.len(), &|index| theirs[index])?;
        }

        let mut run_twin = || launch(&twin);
        let mut run_ours = || self.launch_ours(output, ours);
        let seconds = match &tuned {
            Some(tuned) => timing::race(device, [&mut run_twin, &mut run_ours, &mut || launch(tuned)])?.to_vec(),
            None => timing::race(device, [&mut run_twin, &mut run_ours])?.to_vec(),
        };
        Ok(Figures {
            twin_seconds: seconds[0],
            our_seconds: seconds[1],
            tuned_seconds: seconds.get(2).copied(),
            twin_registers: twin.registers()?,
            report,
        })
    }

    fn write_sources<const N: usize>(&self, folder: &Path, output: &mut Buffer<T>, ours: Ours<T, N>) -> Result<()> {
        let Pair { name, cuda, .. } = self.bench.pair;
        let write = |ending: &str, text: &str| std::fs::write(folder.join(format!("{name}.{ending}")), text);
        write("cu", &ask(output, ours, |launch| launch.cuda_source())?)?;
        let report = ask(output, ours, |launch| launch.compile_for(ARCHITECTURE))?;
        write("report.txt", &format!("{report}\n"))?;
        write("ptx", &report.ptx)?;
        let twin = Twin::compile(cuda, ARCHITECTURE)?;
        write("twin.cu", &twin.source)?;
        write("twin.ptx", &twin.code.ptx)?;
        [&self.twin].into_iter().chain(&self.tuned).try_for_each(|call| twin.check(call))?;
        println!("{name:17} {:3} registers, {} checks left", report.registers, report.checks_left);
        Ok(())
    }

    fn launch_ours<const N: usize>(&self, output: &mut Buffer<T>, ours: Ours<T, N>) -> Result<()> {
        (self.before_each)()?;
        Ok(ours(output, &mut |launch| launch.launch(self.bench.device))?)
    }

    /// The output after one launch from the start.
    fn results(&self, output: &mut Buffer<T>, launch: impl FnOnce(&mut Buffer<T>) -> Result<()>) -> Result<Vec<T>> {
        self.bench.device.copy(self.start, output)?;
        launch(output)?;
        Ok(output.to_vec()?)
    }

    fn agree(&self, sides: &str, found: &[T], indices: impl Iterator<Item = usize>, other: Expected<T>) -> Result<()> {
        for index in indices {
            let (found, other) = (found[index], other(index));
            if found.error(other) > self.tolerance {
                return Err(format!("{sides} disagree on result {index}: {found:?} and {other:?}").into());
            }
        }
        Ok(())
    }
}

/// The answer to a question about the Rust kernel's launch.
fn ask<T: DeviceCopy, R, const N: usize>(
    output: &mut Buffer<T>,
    ours: Ours<T, N>,
    question: impl Fn(Launch<'_, N>) -> warpsmith::Result<R>,
) -> Result<R> {
    let mut answer = None;
    ours(output, &mut |launch| question(launch).map(|it| answer = Some(it)))?;
    Ok(answer.ok_or("the pair made no launch")?)
}
