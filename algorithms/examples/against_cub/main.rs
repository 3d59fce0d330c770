//! Times the sum, the scan and the sort of 2^26 random `u32`s beside CUB's. It needs a GPU, and `nvcc` on the path.
//!
//! CUB runs in a process of its own, on the same numbers. The two sides take turns. In a turn a side enqueues its calls
//! with an event on either side of each, and waits once. Every turn's result is compared with the standard library's.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};
use warpsmith::prelude::*;
use warpsmith_algorithms::{Algorithms, Sum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LEN: usize = 1 << 26;
const TURNS: usize = 5;
const CALLS: usize = 41;

/// What one side did in one turn.
struct Turn {
    /// The median time of a call.
    milliseconds: f64,
    scratch_bytes: usize,
    digest: u64,
}

fn main() -> Result<()> {
    let dev = Device::cuda(0)?;
    let mut rng = fastrand::Rng::with_seed(1);
    let numbers = Vec::from_iter((0..LEN).map(|_| rng.u32(..)));
    let mut cub = Cub::start(&dev, &numbers)?;
    let (input, mut output) = (dev.upload(&numbers)?, dev.zeros(LEN)?);

    println!("{dev}\n\ntask    CUB ms  warpsmith ms  ratio  CUB's scratch  warpsmith's");
    let mut summary = Vec::new();
    for task in ["sum", "scan", "sort"] {
        let (mut algorithms, expected) = (Algorithms::new(&dev), digest(&on_the_host(task, &numbers)));
        let (mut theirs, mut ours) = (Vec::new(), Vec::new());
        for _ in 0..TURNS {
            theirs.push(cub.take_turn(task)?);
            ours.push(take_turn(task, &mut algorithms, &input, &mut output)?);
        }
        for (side, turns) in [("CUB", &theirs), ("warpsmith", &ours)] {
            if turns.iter().any(|turn| turn.digest != expected) {
                return Err(format!("{side}'s {task} is wrong").into());
            }
        }
        let [their_time, our_time] = [&theirs, &ours].map(|turns| median(turns.iter().map(|turn| turn.milliseconds)));
        let ratio = our_time / their_time;
        let (their_bytes, our_bytes) = (theirs[0].scratch_bytes, ours[0].scratch_bytes);
        println!("{task:4} {their_time:9.4} {our_time:13.4} {ratio:6.3} {their_bytes:14} {our_bytes:12}");
        summary.push(format!("{task} {ratio:.2}"));
    }
    println!("\n{}", summary.join(" "));
    Ok(())
}

fn on_the_host(task: &str, numbers: &[u32]) -> Vec<u32> {
    let mut result = numbers.to_vec();
    match task {
        "sum" => result = vec![numbers.iter().fold(0, |sum, &number| number.wrapping_add(sum))],
        "scan" => (1..LEN).for_each(|i| result[i] = result[i].wrapping_add(result[i - 1])),
        _ => result.sort_unstable(),
    }
    result
}

fn take_turn(task: &str, algorithms: &mut Algorithms, input: &Buffer<u32>, output: &mut Buffer<u32>) -> Result<Turn> {
    let dev = algorithms.device().clone();
    let mut output = output.slice_mut(..if task == "sum" { 1 } else { LEN });
    let mut events = Vec::new();
    for _ in 0..CALLS {
        if task == "sort" {
            dev.copy(input, &mut output)?;
        }
        let start = dev.event()?;
        match task {
            "sum" => algorithms.reduce_into(input, &mut output, Sum)?,
            "scan" => algorithms.scan(input, &mut output, Sum)?,
            _ => algorithms.sort(&mut output)?,
        }
        events.push((start, dev.event()?));
    }
    let digest = digest(&output.to_vec()?);
    let times = events.iter().map(|(start, end)| end.since(start)).collect::<warpsmith::Result<Vec<_>>>()?;
    let milliseconds = median(times.iter().map(|time| time.as_secs_f64() * 1e3));
    Ok(Turn { milliseconds, scratch_bytes: algorithms.scratch_bytes(), digest })
}

/// The running program of `cub.cu`.
struct Cub {
    process: Child,
    _folder: Folder,
}

/// A folder that is removed with this value.
struct Folder(PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

impl Cub {
    fn start(dev: &Device, numbers: &[u32]) -> Result<Self> {
        let path = env::temp_dir().join(format!("warpsmith-against-cub-{}", std::process::id()));
        fs::create_dir(&path)?;
        let folder = Folder(path);
        let [source, program, data] = ["cub.cu", "cub", "numbers"].map(|name| folder.0.join(name));
        fs::write(&source, include_str!("cub.cu"))?;
        fs::write(&data, Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes())))?;
        let (major, minor) = dev.properties().compute_capability;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", "-std=c++17", &format!("-arch=sm_{major}{minor}"), "-o"]).args([&program, &source]);
        if !nvcc.status().map_err(|error| format!("cannot start nvcc: {error}"))?.success() {
            return Err("nvcc cannot compile CUB's side".into());
        }
        let process = Command::new(program).arg(data).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { process, _folder: folder })
    }

    fn take_turn(&mut self, task: &str) -> Result<Turn> {
        writeln!(self.process.stdin.as_mut().expect("the input is piped"), "{task} {CALLS}")?;
        let mut answer = String::new();
        BufReader::new(self.process.stdout.as_mut().expect("the output is piped")).read_line(&mut answer)?;
        let [milliseconds, scratch_bytes, digest] = answer.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(format!("CUB's side answered {answer:?}").into());
        };
        Ok(Turn { milliseconds: milliseconds.parse()?, scratch_bytes: scratch_bytes.parse()?, digest: digest.parse()? })
    }
}

impl Drop for Cub {
    fn drop(&mut self) {
        // `wait` closes the program's input, which ends it.
        _ = self.process.wait();
    }
}

fn digest(values: &[u32]) -> u64 {
    values.iter().fold(0, |state: u64, &value| state.wrapping_mul(1_000_003).wrapping_add(value.into()))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
