//! Kernels that many tests use, and child processes for the tests that need their own environment.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fs, thread};
use warpsmith::{Result, prelude::*};

#[kernel(block = 64)]
pub fn double(x: &mut [u32]) {
    let i = thread_index();
    if i < x.len() {
        x[i] *= 2;
    }
}

#[kernel(block = 64)]
pub fn add(x: &[u32], y: &mut [u32]) {
    let i = thread_index();
    if i < y.len() {
        y[i] += x[i];
    }
}

#[kernel(block = 1)]
pub fn poke(x: &mut [u32], index: usize, value: u32) {
    x[index] = value;
}

#[device]
fn thread_index() -> usize {
    warpsmith::thread::global_idx().x
}

#[track_caller]
pub fn holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
pub fn fails_with<T>(result: Result<T>, parts: &[&str]) {
    holds(&result.err().expect("an error").to_string(), parts);
}

/// An empty folder that is deleted with this value.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(purpose: &str) -> Self {
        let name = format!("warpsmith-{}-{}-{purpose}", process::id(), test_name().replace("::", "-"));
        let path = env::temp_dir().join(name);
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.0.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn test_name() -> String {
    thread::current().name().expect("the harness names a thread after its test").into()
}

/// Needs a register for each of `VALUES` numbers.
#[device]
pub fn keep_alive<const VALUES: usize>(rounds: usize, out: &mut [u32]) {
    let (t, mut state) = (thread_index(), [0u32; VALUES]);
    #[unroll]
    for i in 0..VALUES {
        state[i] = (t + i) as u32;
    }
    for _ in 0..rounds {
        #[unroll]
        for i in 0..VALUES {
            state[i] = state[i].wrapping_mul(state[(i + 37) % VALUES] | 1);
        }
    }
    out[t] = state[VALUES - 1];
}

/// The current test, run again in a new process.
pub struct Child(Command);

impl Child {
    /// Call this first in a test. In the child process it runs `scenario`, prints `ok` or the error, and exits.
    pub fn running(scenario: fn() -> Result<()>) -> Self {
        const MARK: &str = "WARPSMITH_TEST_CHILD";
        if env::var_os(MARK).is_some() {
            println!("\nresult: {}", scenario().map_or_else(|error| error.to_string(), |()| "ok".into()));
            process::exit(0);
        }
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", &test_name(), "--include-ignored", "--nocapture"]).env(MARK, "1");
        command.env_remove("WARPSMITH_CHECKS").env_remove("WARPSMITH_DUMP");
        Self(command)
    }

    /// Sets an environment variable for the child. warpsmith and the fake driver treat an empty value as not set.
    pub fn with(&mut self, variable: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.0.env(variable, value);
        self
    }

    /// Runs the child and gives its stdout, followed by its stderr. Fails if the child panics.
    pub fn output(&mut self) -> String {
        let output = self.0.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && text.contains("\nresult: "), "{text}");
        text
    }

    #[track_caller]
    pub fn succeeds(&mut self) -> String {
        let output = self.output();
        holds(&output, &["result: ok"]);
        output
    }
}

/// Prints warpsmith's log events.
pub fn print_the_log() {
    struct Printer;
    impl log::Log for Printer {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            println!("{}: {}", record.level(), record.args());
        }

        fn flush(&self) {}
    }
    log::set_logger(&Printer).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
}

/// A seeded generator of numbers below a bound.
pub fn random(seed: u64) -> impl FnMut(usize) -> usize {
    let mut generator = fastrand::Rng::with_seed(seed);
    move |bound| generator.usize(..bound)
}
