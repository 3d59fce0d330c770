//! Writes a kernel, its twin in plain Rust, and the crate around some of them.
//!
//! A body is written once for both. In it `@x`, `@y`, `@thread`, `@block` and `@blocks` stand for a thread's position.

use super::{elementwise, irregular};
use crate::random::Random;
use std::fmt::Write;

const PARAMETERS: &str = "numbers: Numbers, x: &[I], z: &[I], index: &[u32], signed: &[i32], starts: &[u32], \
                          nodes: &[Node], out: &mut [O], cells: &mut [Cell], counts: &mut [u32]";

/// What a kind of kernel writes.
pub struct Body {
    pub input: &'static str,
    pub output: &'static str,
    /// The device functions that the statements call.
    pub helpers: String,
    /// The work of the thread `i`.
    pub statements: String,
}

/// The source of a module with the kernel of `seed`, its twin, and a function `check` that compares them.
pub fn program(seed: u64) -> String {
    let mut random = Random::new(seed);
    let is_elementwise = seed.is_multiple_of(3);
    let Body { input, output, helpers, statements } =
        if is_elementwise { elementwise::body(&mut random) } else { irregular::body(&mut random) };
    let block @ [width, height] = random.pick(&[[32, 1], [64, 1], [8, 1], [12, 1], [8, 4], [16, 2]]);
    let body = match random.below(4) {
        _ if height > 1 => format!(
            "let (col, row) = (@x, @y);\nif col >= width || row >= n / width {{ return; }}\nlet i = row * width + col;\n{statements}"
        ),
        0 => format!("let i = @x;\nif i >= n {{ return; }}\n{statements}"),
        1 => format!("let i = @x;\nif i < n {{\n{statements}\n}}"),
        2 => format!("let i = (@block as u32 * {width} + @thread as u32) as usize;\nif i < n {{\n{statements}\n}}"),
        _ => format!(
            "let at = @block as i32 * {width} + @thread as i32;\nif at >= n as i32 {{ return; }}\nlet i = at as usize;\n{statements}"
        ),
    };
    let body = format!("let Numbers {{ n, width, .. }} = numbers;\n{body}");
    let placed = |parts: [&str; 5]| {
        let names = ["@x", "@y", "@thread", "@blocks", "@block"];
        names.iter().zip(parts).fold(body.clone(), |body, (name, part)| body.replace(name, part))
    };
    let on_device = placed([
        "thread::global_idx().x",
        "thread::global_idx().y",
        "thread::idx().x",
        "grid::dim().x",
        "block::idx().x",
    ]);
    let [x, y] = [0, 1].map(|axis| format!("(position.block[{axis}] * {} + position.thread[{axis}])", block[axis]));
    let in_rust = placed([&x, &y, "position.thread[0]", "position.blocks", "position.block[0]"]);
    let plain_helpers = helpers.replace("#[device]", "");
    format!(
        "type I = {input};\ntype O = {output};\n{helpers}\n\
         #[kernel(block = ({width}, {height}))]\nfn kernel(#[specialize] round: usize, {PARAMETERS}) {{\n{on_device}\n}}\n\n\
         mod plain {{\nuse super::{{I, O}};\nuse crate::*;\nuse fuzz::launches::compare::Atomics;\n{plain_helpers}\n\
         pub fn run(position: Position, {PARAMETERS}) {{\n{in_rust}\n}}\n}}\n\n\
         pub fn check(name: &str, dev: &Device) -> Result<usize, String> {{\n\
         let launch = |dev: &Device, mut it: Slices<I, O>, grid| {{\n\
         kernel(it.round, it.numbers, &it.x, &it.z, &it.index, &it.signed, &it.starts, &it.nodes, &mut it.out, &mut it.cells, \
         &mut it.counts).grid(grid).run(dev)\n}};\n\
         Program {{ seed: {seed}, block: {block:?}, is_elementwise: {is_elementwise}, plain: plain::run, launch }}.check(name, dev)\n}}\n"
    )
}

/// The source of a crate that compares these programs. Each pair is a seed and its program.
pub fn batch(programs: &[(u64, String)]) -> String {
    let (mut modules, mut checks) = (String::new(), String::new());
    for (seed, program) in programs {
        let _ = write!(modules, "\nmod p{seed} {{\nuse crate::*;\nuse warpsmith::prelude::*;\n{program}}}\n");
        let _ = write!(checks, "p{seed}::check, ");
    }
    format!(
        "#![allow(warnings)]\nuse fuzz::launches::arguments::{{Cell, Node, Numbers}};\n\
         use fuzz::launches::compare::{{Position, Program, Slices}};\nuse warpsmith::{{bf16, f16}};\n{modules}\n\
         fn main() -> std::process::ExitCode {{\nfuzz::launches::compare::main(&[{checks}])\n}}\n"
    )
}
