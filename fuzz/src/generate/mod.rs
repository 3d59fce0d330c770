//! Writes random programs that rustc accepts and that always end.
//!
//! An expression is made for a type that is chosen first. It either shows that type by itself, or stands where the
//! context [`Context::Fixes`] it, and only there may it be an unsuffixed literal or `None`.

mod calls;
mod expr;
mod loops;
mod numbers;
mod patterns;
mod scope;
mod stmt;
mod types;

use crate::random::Random;
use scope::{Access, Target, Variable};
use std::fmt::Write;
use types::Ty;

/// What all programs share.
const LIBRARY: &str = include_str!("library.rs.in");

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Fixes,
    Open,
}

struct Generator {
    random: Random,
    variables: Vec<Variable>,
    /// What a jump may leave, the innermost last.
    targets: Vec<Target>,
    /// What `return` must give here. The kernel returns nothing.
    returns: Option<Ty>,
    /// Whether results can be written here: only the kernel's own body sees its buffers.
    in_kernel: bool,
    functions: Vec<calls::Function>,
    /// How many more compound expressions and statements may be written.
    budget: usize,
    serial: usize,
}

/// The source of a crate that compares the programs of these seeds.
pub fn batch(seeds: impl Iterator<Item = u64>) -> String {
    let (mut device, mut cases) = (String::from(LIBRARY), String::new());
    for seed in seeds {
        let _ = write!(device, "\npub mod p{seed} {{\nuse super::*;\n{}}}\n", program(seed));
        let _ = writeln!(cases, "fuzz::case!({seed}, p{seed}),");
    }
    let attributes = ["#[kernel(block = 1)]", "#[device]", "#[unroll]", ", DeviceCopy"];
    let plain = attributes.iter().fold(device.clone(), |text, attribute| text.replace(attribute, ""));
    format!(
        "#![allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic)]\n\
         mod device {{\nuse warpsmith::prelude::*;\n{device}}}\n\n\
         mod plain {{\nuse fuzz::compare::local;\nuse warpsmith::{{Float, Int, Scalar}};\n{plain}}}\n\n\
         fn main() -> std::process::ExitCode {{\nfuzz::compare::main(&[\n{cases}])\n}}\n"
    )
}

/// A kernel named `run`, and its device functions.
pub fn program(seed: u64) -> String {
    let mut generator = Generator {
        random: Random::new(seed),
        variables: Vec::new(),
        targets: Vec::new(),
        returns: None,
        in_kernel: false,
        functions: Vec::new(),
        budget: 0,
        serial: 0,
    };
    let mut text = String::new();
    while generator.random.one_in(4) {
        text += &generator.define_function();
    }
    text + &generator.kernel()
}

impl Generator {
    fn kernel(&mut self) -> String {
        self.in_kernel = true;
        self.budget = 12 + self.random.below(12);
        self.variables = vec![
            Variable::new("n", types::USIZE, Access::Read),
            Variable::new("k", types::I32, Access::Read),
            Variable::new("data", Ty::Slice(Box::new(types::I32)), Access::Write),
        ];
        let mut body = String::new();
        while self.budget > 0 {
            body += &self.statement(3);
            body.push('\n');
        }
        format!(
            "#[kernel(block = 1)]\n\
             pub fn run(input: &[Input], n: usize, k: i32, data: &mut [i32], ints: &mut [u64], floats: &mut [f64]) {{\n\
             let given = input[0usize];\n{body}{}\n}}\n",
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
