//! Writes random programs into a scratch crate, a batch at a time, and has cargo build and run it.

use fuzz::generate::Style;
use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

const USAGE: &str = "\
usage: cargo run -p fuzz -- [--first SEED] [--count N] [--dense] [--binary FILE | --show]

Compares the programs of N seeds (200, from 0) with plain Rust: on the simulator and the generated C, or on a GPU if
WARPSMITH_DEVICE names one.
  --dense        writes programs with many more side effects inside operands
  --binary FILE  only builds a program that does so, for a machine without Rust
  --show         only prints the programs";

/// How many programs go into one crate.
const BATCH: u64 = 200;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

enum Action {
    Compare,
    Build(PathBuf),
    Show,
}

fn main() -> ExitCode {
    let done = options().and_then(|(seeds, style, action)| match action {
        Action::Compare => compare(seeds, style),
        Action::Build(file) => Ok(fs::copy(build(seeds, style)?, file).map(drop)?),
        Action::Show => {
            seeds.for_each(|seed| println!("// Program {seed}\n{}", fuzz::generate::program(seed, style)));
            Ok(())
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

fn options() -> Result<(Range<u64>, Style, Action)> {
    let (mut first, mut count, mut style, mut action) = (0u64, BATCH, Style::Broad, Action::Compare);
    let mut arguments = env::args().skip(1);
    while let Some(option) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{option} needs a value\n\n{USAGE}"));
        let number = |text: String| text.parse().map_err(|_| format!("{option} needs a number, not `{text}`"));
        match option.as_str() {
            "--first" => first = number(value()?)?,
            "--count" => count = number(value()?)?,
            "--binary" => action = Action::Build(value()?.into()),
            "--dense" => style = Style::Dense,
            "--show" => action = Action::Show,
            _ => return Err(USAGE.into()),
        }
    }
    Ok((first..first.checked_add(count).ok_or("the last seed must fit 64 bits")?, style, action))
}

fn compare(seeds: Range<u64>, style: Style) -> Result<()> {
    let mut failed = Vec::new();
    for first in seeds.clone().step_by(BATCH as usize) {
        let batch = first..seeds.end.min(first.saturating_add(BATCH));
        println!("programs {batch:?}");
        match build(batch.clone(), style).and_then(|binary| Ok(Command::new(binary).status()?)) {
            Ok(status) if status.success() => {}
            Ok(status) => failed.push(format!("programs {batch:?}: {status}")),
            Err(error) => failed.push(format!("programs {batch:?}: {error}")),
        }
    }
    if !failed.is_empty() {
        return Err(failed.join("\n").into());
    }
    println!("all {} programs agree", seeds.end - seeds.start);
    Ok(())
}

/// Builds the programs, and gives the binary.
fn build(seeds: Range<u64>, style: Style) -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().ok_or("the fuzzer lies in the workspace")?;
    let folder = env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), PathBuf::from).join("fuzz");
    fs::create_dir_all(folder.join("src"))?;
    let manifest = format!(include_str!("manifest.toml.in"), fuzz = root.join("fuzz"), runtime = root.join("runtime"));
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    fs::write(folder.join("src/main.rs"), fuzz::generate::batch(seeds, style))?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    if !cargo.args(["build", "--quiet", "--target-dir", "target"]).current_dir(&folder).status()?.success() {
        return Err(format!("{} does not compile", folder.join("src/main.rs").display()).into());
    }
    Ok(folder.join("target/debug/programs").with_extension(env::consts::EXE_EXTENSION))
}
