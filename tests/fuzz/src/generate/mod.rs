//! Writes random programs that rustc accepts and that always end.
//!
//! Each expression is generated for a type that is chosen first. It may be an unsuffixed literal or a bare `None` only
//! where the surrounding code fixes its type ([`Context::Fixes`]). Elsewhere rustc must be able to infer the type from
//! the expression alone.

mod arrays;
mod batch;
mod callbacks;
mod calls;
mod chains;
mod closures;
mod conditions;
mod dense;
mod expr;
mod lending;
mod long;
mod loops;
mod matching;
mod moves;
mod numbers;
mod observe;
mod options;
mod patterns;
mod places;
mod ranges;
mod references;
mod reuse;
mod scope;
mod stmt;
mod style;
mod threads;
mod types;
mod views;

pub use batch::batch;

use crate::random::Random;
use scope::{Access, Exit, Target, Variable};
use style::Style;
use types::Ty;

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Fixes,
    Open,
}

struct Generator {
    style: Style,
    random: Random,
    variables: Vec<Variable>,
    /// The loops and blocks that a jump may leave, the innermost last.
    targets: Vec<Target>,
    /// The jump that leaves the current function, closure or private block. It is possible even without `targets`.
    exit: Exit,
    /// Whether the code can use the variables `given` and `hash`, which exist only in `run`.
    in_run: bool,
    /// Whether this code is [joint](threads), which means that all threads of the block take the same path through it.
    is_joint: bool,
    /// The types of references and closures that can be made here.
    handles: Vec<Ty>,
    /// The *bait*: a variable that the next closure changes first, while the call that takes the closure also uses it.
    bait: Option<String>,
    arrays: arrays::Palette,
    functions: Vec<calls::Function>,
    declared: Vec<std::rc::Rc<types::Declared>>,
    /// The types and the functions that the code so far needs.
    items: String,
    /// How many more compound expressions and statements may be written.
    budget: usize,
    serial: usize,
}

/// The source of the program of `seed`: some device functions, and `run`, which changes `data` and returns a hash of
/// its variables.
pub fn program(seed: u64) -> String {
    let mut generator = Generator {
        style: Style::of(seed),
        random: Random::new(seed),
        variables: Vec::new(),
        targets: Vec::new(),
        exit: Exit::with_hash(),
        in_run: false,
        is_joint: false,
        handles: Vec::new(),
        bait: None,
        arrays: arrays::Palette::default(),
        functions: Vec::new(),
        declared: Vec::new(),
        items: String::new(),
        budget: 0,
        serial: 0,
    };
    let mut text = generator.choose_arrays();
    let odds = if matches!(generator.style, Style::Owners | Style::Threads | Style::Reuse) { 2 } else { 4 };
    while generator.functions.len() < 3 && generator.random.one_in(odds) {
        text += &generator.define_function();
    }
    text + &generator.run() + &generator.items
}

impl Generator {
    fn run(&mut self) -> String {
        (self.in_run, self.is_joint, self.exit) = (true, self.style == Style::Threads, Exit::with_hash());
        self.budget = 8 + self.random.below(10);
        self.variables = vec![
            Variable::new("n", types::USIZE, Access::Read),
            Variable::new("k", types::I32, Access::Read),
            Variable::new("data", Ty::Slice(Box::new(types::I32)), Access::Write),
        ];
        let start = match self.style {
            Style::Dense => self.dense_start(),
            Style::Owners | Style::Threads => self.first_owners(),
            _ => String::new(),
        };
        let mut body = String::new();
        while self.budget > 0 {
            body += &self.statement(3);
            body.push('\n');
        }
        format!(
            "#[device]\npub fn run(given: Input, dice: u64, n: usize, k: i32, data: &mut [i32]) -> u64 {{\n\
             let mut hash = 1u64;\n{}{start}{body}{}\nhash\n}}\n",
            self.mark_shared_arrays(),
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

    /// Calls `form` with random numbers below `forms`, until it gives some code.
    fn any(&mut self, forms: usize, mut form: impl FnMut(&mut Self, usize) -> Option<String>) -> String {
        loop {
            let choice = self.random.below(forms);
            if let Some(text) = form(self, choice) {
                return text;
            }
        }
    }
}
