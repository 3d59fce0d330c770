//! Writes random programs that rustc accepts and that always end.
//!
//! An expression is made for a type that is chosen first. It either shows that type by itself, or stands where the
//! context [`Context::Fixes`] it, and only there may it be an unsuffixed literal or `None`.

mod calls;
mod chains;
mod dense;
mod expr;
mod loops;
mod numbers;
mod patterns;
mod references;
mod scope;
mod stmt;
mod types;

use crate::compare::GROUP;
use crate::random::Random;
use scope::{Access, Target, Variable};
use std::fmt::Write;
use std::ops::Range;
use types::Ty;

/// What all programs share.
const LIBRARY: &str = include_str!("library.rs.in");

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Fixes,
    Open,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Broad,
    /// With many more side effects inside operands, and edge cases of literals and division.
    Dense,
}

struct Generator {
    style: Style,
    random: Random,
    variables: Vec<Variable>,
    /// What a jump may leave, the innermost last.
    targets: Vec<Target>,
    /// What `return` must give here. `run` itself returns its hash.
    returns: Option<Ty>,
    /// Whether the input and the hash are at hand, as they are only in `run`.
    in_run: bool,
    functions: Vec<calls::Function>,
    /// How many more compound expressions and statements may be written.
    budget: usize,
    serial: usize,
}

/// The source of a crate that compares the programs of these seeds.
pub fn batch(seeds: Range<u64>, style: Style) -> String {
    let (mut programs, mut kernels, mut groups) = (String::from(LIBRARY), String::new(), String::new());
    for group in seeds.collect::<Vec<_>>().chunk_by(|a, b| a / GROUP == b / GROUP) {
        let (mut arms, mut cases) = (String::new(), String::new());
        for seed in group {
            let _ = write!(programs, "\npub mod p{seed} {{\nuse super::*;\n{}}}\n", program(*seed, style));
            let _ = writeln!(arms, "{seed} => p{seed}::run(input[0], n, k, data),");
            let _ = write!(cases, "({seed}, plain::p{seed}::run), ");
        }
        let name = format!("from_{}", group[0]);
        let _ = write!(
            kernels,
            "\n#[kernel(block = 1)]\n\
             pub fn {name}(input: &[Input], n: usize, k: i32, data: &mut [i32], hash: &mut [u64]) {{\n\
             hash[0] = match input[0].seed {{\n{arms}_ => 0 }};\n}}\n"
        );
        let launch = format!("|dev, input, n, k, data, hash| device::{name}(input, n, k, data, hash).grid(1).run(dev)");
        let _ = writeln!(groups, "fuzz::compare::Group {{ launch: {launch}, programs: &[{cases}] }},");
    }
    let plain = programs.replace("#[device]", "").replace(", DeviceCopy", "");
    format!(
        "#![allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic)]\n\
         mod device {{\nuse warpsmith::prelude::*;\n{programs}{kernels}}}\n\n\
         mod plain {{\nuse fuzz::compare::local;\nuse warpsmith::Scalar;\n{plain}}}\n\n\
         fn main() -> std::process::ExitCode {{\nfuzz::compare::main(&[\n{groups}])\n}}\n"
    )
}

/// A device function `run`, which changes `data` and returns a hash of its variables, and the functions that it calls.
pub fn program(seed: u64, style: Style) -> String {
    let mut generator = Generator {
        style,
        random: Random::new(seed),
        variables: Vec::new(),
        targets: Vec::new(),
        returns: None,
        in_run: false,
        functions: Vec::new(),
        budget: 0,
        serial: 0,
    };
    let mut text = String::new();
    while generator.random.one_in(4) {
        text += &generator.define_function();
    }
    text + &generator.run()
}

impl Generator {
    fn run(&mut self) -> String {
        self.in_run = true;
        self.budget = 8 + self.random.below(10);
        self.variables = vec![
            Variable::new("n", types::USIZE, Access::Read),
            Variable::new("k", types::I32, Access::Read),
            Variable::new("data", Ty::Slice(Box::new(types::I32)), Access::Write),
        ];
        let mut body = if self.style == Style::Dense { self.dense_start() } else { String::new() };
        while self.budget > 0 {
            body += &self.statement(3);
            body.push('\n');
        }
        format!(
            "#[device]\npub fn run(given: Input, n: usize, k: i32, data: &mut [i32]) -> u64 {{\n\
             let mut hash = 1u64;\n{body}{}\nhash\n}}\n",
            self.observe_since(3)
        )
    }

    /// Takes one from the budget, if there is depth and budget left.
    fn spend(&mut self, depth: usize) -> bool {
        let may = depth > 0 && self.budget > 0;
        self.budget -= usize::from(may);
        may
    }

    /// A name that nothing else has.
    fn fresh(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    /// Tries random `forms` until one applies.
    fn any(&mut self, forms: usize, mut form: impl FnMut(&mut Self, usize) -> Option<String>) -> String {
        loop {
            let choice = self.random.below(forms);
            if let Some(text) = form(self, choice) {
                return text;
            }
        }
    }
}
