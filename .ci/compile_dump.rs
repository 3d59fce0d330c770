//! Compiles every file in a folder that `WARPSMITH_DUMP` filled, with NVRTC, for each architecture.
//!
//! usage: `cargo run --bin compile-dump -- FOLDER [--in-turn] [ARCHITECTURE...]`
//!
//! With `--in-turn` each file is compiled for only one of the architectures, which take turns.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, thread};

const ARCHITECTURES: [&str; 4] = ["sm_75", "sm_80", "sm_90", "sm_120"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let folder = arguments.next().ok_or("usage: compile-dump FOLDER [--in-turn] [ARCHITECTURE...]")?;
    let (flags, mut architectures): (Vec<_>, Vec<_>) = arguments.partition(|argument| argument == "--in-turn");
    let in_turn = !flags.is_empty();
    if architectures.is_empty() {
        architectures.extend(ARCHITECTURES.map(String::from));
    }
    let mut files = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<PathBuf>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cu"));
    if files.is_empty() {
        return Err(format!("{folder} holds no CUDA C").into());
    }

    files.sort();
    let jobs: Vec<_> = if in_turn {
        files.iter().zip(architectures.iter().cycle()).collect()
    } else {
        files.iter().flat_map(|file| architectures.iter().map(move |target| (file, target))).collect()
    };
    let jobs = Mutex::new(jobs.into_iter());
    let next = || jobs.lock().ok()?.next();
    let work = || {
        let failures = std::iter::from_fn(next).filter_map(|(file, target)| Some((file, compile(file, target).err()?)));
        failures.inspect(|(file, error)| eprintln!("{}: {error}\n", file.display())).count()
    };
    let cores = thread::available_parallelism()?.get();
    let failures: usize = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap_or(1)).sum()
    });
    if failures > 0 {
        return Err(format!("{failures} compiles failed").into());
    }
    println!("compiled {} files for {}", files.len(), architectures.join(if in_turn { " or " } else { " and " }));
    Ok(())
}

fn compile(file: &Path, architecture: &str) -> Result<(), Box<dyn Error>> {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    Ok(warpsmith::__private::compile_dump(&name, &fs::read_to_string(file)?, architecture)?)
}
