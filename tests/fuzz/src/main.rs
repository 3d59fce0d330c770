//! Writes random programs into a scratch crate, a batch at a time, and has cargo build and run it.

use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

const USAGE: &str = "\
usage: cargo run -p fuzz -- [--launches] [--first SEED] [--count N] [--binary FILE | --show | --edited FILE]

Compares the programs of N seeds (600, from 0) with plain Rust: on the simulator and the generated C, or on a GPU if
WARPSMITH_DEVICE names one.
  --launches     takes whole kernels of the kinds that a launch makes faster (60, from 0), and no simulator
  --binary FILE  only builds a program that does so, for a machine without Rust
  --show         only prints the programs
  --edited FILE  takes the program of the first seed from a file, to reduce what --show printed";

/// A kind of program.
struct Kind {
    program: fn(u64) -> String,
    batch: fn(&[(u64, String)]) -> String,
    /// How many programs CI runs.
    default_count: u64,
    /// How many programs go into one binary. rustc checks a crate on one core, so a batch for each core is built at once.
    batch_size: usize,
}

const FUNCTIONS: Kind =
    Kind { program: fuzz::generate::program, batch: fuzz::generate::batch, default_count: 600, batch_size: 300 };
const LAUNCHES: Kind =
    Kind { program: fuzz::launches::program, batch: fuzz::launches::batch, default_count: 60, batch_size: 30 };

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Pairs of a seed and its program.
type Batch = Vec<(u64, String)>;

enum Action {
    Compare,
    Build(PathBuf),
    Show,
    CompareEdited(PathBuf),
}

fn main() -> ExitCode {
    let done = options().and_then(|(kind, seeds, action)| match action {
        Action::Compare => compare(kind, seeds),
        Action::Build(file) => Ok(fs::copy(&build(kind, &[programs(kind, seeds)])?[0], file).map(drop)?),
        Action::Show => {
            programs(kind, seeds).iter().for_each(|(seed, program)| println!("// Program {seed}\n{program}"));
            Ok(())
        }
        Action::CompareEdited(file) => {
            let program =
                fs::read_to_string(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
            run(&build(kind, &[vec![(seeds.start, program)]])?[0])
        }
    });
    done.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn options() -> Result<(&'static Kind, Range<u64>, Action)> {
    let (mut kind, mut first, mut count, mut action) = (&FUNCTIONS, 0u64, None, Action::Compare);
    let mut arguments = env::args().skip(1);
    while let Some(option) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{option} needs a value\n\n{USAGE}"));
        let number = |text: String| text.parse().map_err(|_| format!("{option} needs a number, not `{text}`"));
        match option.as_str() {
            "--first" => first = number(value()?)?,
            "--count" => count = Some(number(value()?)?),
            "--launches" => kind = &LAUNCHES,
            "--binary" => action = Action::Build(value()?.into()),
            "--edited" => action = Action::CompareEdited(value()?.into()),
            "--show" => action = Action::Show,
            _ => return Err(USAGE.into()),
        }
    }
    Ok((
        kind,
        first..first.checked_add(count.unwrap_or(kind.default_count)).ok_or("the last seed must fit 64 bits")?,
        action,
    ))
}

fn programs(kind: &Kind, seeds: Range<u64>) -> Batch {
    seeds.map(|seed| (seed, (kind.program)(seed))).collect()
}

fn compare(kind: &Kind, seeds: Range<u64>) -> Result<()> {
    let (at_once, mut failed) = (kind.batch_size * std::thread::available_parallelism()?.get(), Vec::new());
    for first in seeds.clone().step_by(at_once) {
        let some = first..seeds.end.min(first.saturating_add(at_once as u64));
        println!("programs {some:?}");
        let batches: Vec<Batch> = programs(kind, some.clone()).chunks(kind.batch_size).map(<[_]>::to_vec).collect();
        let errors = match build(kind, &batches) {
            Ok(binaries) => binaries.iter().filter_map(|binary| run(binary).err()).collect(),
            Err(error) => vec![error],
        };
        failed.extend(errors.iter().map(|error| format!("programs {some:?}: {error}")));
    }
    if !failed.is_empty() {
        return Err(failed.join("\n").into());
    }
    println!("all {} programs agree", seeds.end - seeds.start);
    Ok(())
}

fn run(binary: &Path) -> Result<()> {
    let status = Command::new(binary).status()?;
    if status.success() { Ok(()) } else { Err(status.to_string().into()) }
}

/// Builds each batch, and gives the binaries.
fn build(kind: &Kind, batches: &[Batch]) -> Result<Vec<PathBuf>> {
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = fuzz.ancestors().nth(2).ok_or("the fuzzer lies in the workspace")?;
    let folder = env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), PathBuf::from).join("fuzz");
    let sources = folder.join("src");
    if sources.exists() {
        fs::remove_dir_all(&sources)?;
    }
    fs::create_dir_all(sources.join("bin"))?;
    let manifest = format!(include_str!("manifest.toml.in"), fuzz = fuzz, runtime = root.join("runtime"));
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let mut binaries = Vec::new();
    for (number, batch) in batches.iter().enumerate() {
        fs::write(sources.join(format!("bin/batch{number}.rs")), (kind.batch)(batch))?;
        binaries.push(folder.join(format!("target/debug/batch{number}{}", env::consts::EXE_SUFFIX)));
    }
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    if !cargo
        .args(["build", "--quiet", "--keep-going", "--target-dir", "target"])
        .current_dir(&folder)
        .status()?
        .success()
    {
        return Err(format!("the programs in {} do not compile", sources.display()).into());
    }
    Ok(binaries)
}
