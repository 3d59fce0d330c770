//! Kernels whose threads can be merged, and near misses.

use super::generate::Body;
use crate::random::Random;

struct Writer<'a> {
    random: &'a mut Random,
    input: &'static str,
    output: &'static str,
    /// The variables of the output's type.
    variables: Vec<String>,
}

pub fn body(random: &mut Random) -> Body {
    let output = random.word_of("u8 i16 u32 i64 f32 f64 f16 f16 bf16 bf16");
    let input = if random.one_in(3) { random.word_of("u8 i16 u32 f32 f16 bf16") } else { output };
    let mut writer = Writer { random, input, output, variables: Vec::new() };
    let mut statements = String::new();
    for number in 0..writer.random.below(3) {
        statements += &format!("let v{number} = {};\n", writer.value(1));
        writer.variables.push(format!("v{number}"));
    }
    statements += &writer.stores();
    let helpers = "#[device]\npub fn larger(a: O, b: O) -> O { if a > b { return a; } b }\n".into();
    Body { input, output, helpers, statements }
}

impl Writer<'_> {
    /// `value`, which has the type `from`, in the type of the output.
    fn converted(&self, value: &str, from: &str) -> String {
        let is_half = |ty: &str| ty.ends_with("f16");
        let value = if is_half(from) && from != self.output { format!("{value}.to_f32()") } else { value.into() };
        match self.output {
            _ if from == self.output => value,
            half if is_half(half) => format!("{half}::from_f32({value} as f32)"),
            number => format!("({value} as {number})"),
        }
    }

    fn load(&mut self) -> String {
        let slice = self.random.word_of("x x z");
        let place = match self.random.below(24) {
            0 => format!("{slice}[0]"),
            1 => format!("{slice}[n - 1 - i]"),
            2 => format!("{slice}[(i + 1) % n]"),
            3 => format!("{slice}[i.saturating_sub(1)]"),
            4 => format!("{slice}[i + n - n / width * width]"),
            5 => format!("{slice}[..n][i]"),
            6 => format!("{slice}[(i as u8) as usize]"),
            _ => format!("{slice}[i]"),
        };
        self.converted(&place, self.input)
    }

    fn value(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 8 } else { 16 }) {
            0 => "out[i]".into(),
            1 => {
                let number = self.random.word_of("i @thread @block @blocks width");
                self.converted(&format!("({number} % 50)"), "usize")
            }
            2 if !self.variables.is_empty() => self.random.pick(&self.variables),
            3 => self.converted("3u8", "u8"),
            2 | 4..8 => self.load(),
            8 => format!("larger({}, {})", self.value(depth - 1), self.value(depth - 1)),
            9 => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.condition(),
                self.value(depth - 1),
                self.value(depth - 1)
            ),
            _ => format!("({} {} {})", self.value(depth - 1), self.random.word_of("+ - *"), self.value(depth - 1)),
        }
    }

    fn condition(&mut self) -> String {
        match self.random.below(4) {
            0 => self.random.pick(&["i % 3 == 0", "i + 5 < n", "i >= width"]).into(),
            _ => format!("{} < {}", self.value(0), self.value(0)),
        }
    }

    fn stores(&mut self) -> String {
        let (first, second, condition) = (self.value(2), self.value(1), self.condition());
        match self.random.below(12) {
            0 => format!("if {condition} {{ out[i] = {first}; }} else {{ out[i] = {second}; }}"),
            1 => format!("if {condition} {{ out[i] = {first}; return; }}\nout[i] = {second};"),
            2 => format!("if {condition} {{ return; }}\nout[i] = {first};"),
            3 => format!("if {condition} {{ out[i] = {first}; }}"),
            4 => format!("out[i] = {first};\nout[i] = out[i] * {second};"),
            5 => format!("out[i] = {first};\ncounts[i] += index[i] / width as u32;"),
            6 => format!("out[i] += {first};"),
            _ => format!("out[i] = {first};"),
        }
    }
}
