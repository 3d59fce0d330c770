//! The crate around some programs: their kernels, their twins in plain Rust, and a `main` that compares the two.

use super::style::blocks_and_threads;
use crate::compare::{ANY_SEED, GROUP};
use std::fmt::Write;

/// The types and functions that all programs share.
const LIBRARY: &str = include_str!("library.rs.in");

/// The source of a crate that compares these programs. Each pair is a seed and its program.
pub fn batch(programs: &[(u64, String)]) -> String {
    let (mut modules, mut kernels, mut groups) = (String::from(LIBRARY), String::new(), String::new());
    for (seed, program) in programs {
        let _ = write!(modules, "\npub mod p{seed} {{\nuse super::*;\n{program}}}\n");
    }
    let seeds: Vec<u64> = programs.iter().map(|(seed, _)| *seed).collect();
    for group in seeds.chunk_by(|a, b| a / GROUP == b / GROUP) {
        let (name, (blocks, threads)) = (format!("from_{}", group[0]), blocks_and_threads(group[0]));
        kernels += &kernel(&name, threads, group);
        let plain: String = group.iter().map(|seed| format!("({seed}, plain::p{seed}::run), ")).collect();
        let _ = writeln!(
            groups,
            "fuzz::compare::Group {{ blocks: {blocks}, threads: {threads}, programs: &[{plain}], \
             launch: |dev, only, input, n, k, data, hash| \
             device::{name}(only, input, n, k, data, hash).grid({blocks}).run(dev) }},"
        );
    }
    let plain = plain_twin(&modules);
    format!(
        "#![allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic)]\n\
         mod device {{\nuse warpsmith::{{math, prelude::*}};\n{modules}{kernels}}}\n\n\
         mod plain {{\nuse fuzz::plain::*;\nuse warpsmith::Scalar;\n{plain}}}\n\n\
         fn main() -> std::process::ExitCode {{\nfuzz::compare::main(&[\n{groups}])\n}}\n"
    )
}

/// The code as plain Rust: without warpsmith's attributes, and with a second type argument, for the shape, in each
/// `array::<T>`. Each `dynamic_array` of a program has one shape, so it is an `array` there.
fn plain_twin(code: &str) -> String {
    let code = code.replace("#[device]", "").replace("#[specialize]", "").replace(", DeviceCopy", "");
    let code = code.replace("::dynamic_array::<", "::array::<");
    let mut parts = code.split("::array::<");
    let first = parts.next().unwrap_or_default().to_string();
    parts.fold(first, |code, part| code + "::array::<" + &part.replacen('>', ", _>", 1))
}

/// A kernel that runs the program whose seed is `only`. If that is `ANY_SEED`, the seed comes from the input.
fn kernel(name: &str, threads: usize, seeds: &[u64]) -> String {
    let own_part = "let len = data.len() / hash.len();\nlet data = &mut data[i * len..][..len];\n";
    let own_part = if threads > 1 { own_part } else { "" };
    let arm = |seed| format!("{seed} => p{seed}::run(input[i % input.len()], input[0].dice, n, k, data),\n");
    format!(
        "\n#[kernel(block = {threads})]\n\
         pub fn {name}(#[specialize] only: u64, input: &[Input], n: usize, k: i32, data: &mut [i32], hash: &mut [u64]) {{\n\
         let i = thread::global_idx().x;\n{own_part}\
         hash[i] = match if only == {ANY_SEED} {{ input[0].seed }} else {{ only }} {{\n{}_ => 0 }};\n}}\n",
        seeds.iter().map(arm).collect::<String>()
    )
}
