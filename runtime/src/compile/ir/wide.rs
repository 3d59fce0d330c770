//! Natives that move several neighbouring numbers with each instruction.

use super::{Code, Effects, Native, Scalar, Type};
use std::ops::Range;

/// The most bytes that one instruction moves.
pub const WIDEST_ACCESS: usize = 16;

/// A copy between memory and a thread's own array or struct.
pub struct WideMove {
    /// How many numbers are moved, unless they are the fields of a struct.
    len: Option<usize>,
    is_load: bool,
    /// The bytes in each access, and so the alignment that the memory needs.
    pub width: usize,
    /// The positions of the accesses, in units of `width`.
    accesses: Range<usize>,
}

impl WideMove {
    /// A copy of `len` numbers, or `None` if no access could move more than one of them.
    pub fn of(element: Scalar, len: usize, is_load: bool) -> Option<Self> {
        let width = 1 << ((element.size() * len) | WIDEST_ACCESS).trailing_zeros();
        let is_wide = element != Scalar::Bool && len > 1 && width > element.size();
        is_wide.then(|| Self { len: Some(len), ..Self::of_bytes(0..element.size() * len, width, is_load) })
    }

    /// A copy of those `bytes` of a struct. Their ends are multiples of `width`.
    pub fn of_bytes(bytes: Range<usize>, width: usize, is_load: bool) -> Self {
        Self { len: None, is_load, width, accesses: bytes.start / width..bytes.end / width }
    }

    /// The native for memory that is known to be aligned. `to` and `from` are the types of its two pointers.
    pub fn aligned(&self, to: &Type, from: &Type) -> Native {
        self.native("_aligned", to, from, self.statements().join("\n"))
    }

    /// The native that tests the address, and moves the numbers one by one if it is not aligned.
    pub fn tested(&self, to: &Type, from: &Type) -> Native {
        let (len, width) = (self.len.unwrap_or(1), self.width);
        let (address, wide) = (if self.is_load { "from" } else { "to" }, self.statements().join("\n    "));
        let code = format!(
            "if ((size_t){address} % {width} == 0) {{\n    {wide}\n}} else {{\n    \
             for (int k = 0; k < {len}; k++) to[k] = from[k];\n}}"
        );
        self.native("", to, from, code)
    }

    fn statements(&self) -> [String; 3] {
        let vector = ["unsigned short", "unsigned", "uint2", "uint4"][self.width.ilog2() as usize - 1];
        let Range { start, end } = self.accesses;
        let (declaration, each) = (format!("{vector} run[{end}];"), format!("for (int k = {start}; k < {end}; k++)"));
        // NVRTC would leave out the words of a struct that have not changed, and store the others one by one.
        let words = [
            "",
            "\"+r\"(run[k])",
            "\"+r\"(run[k].x), \"+r\"(run[k].y)",
            "\"+r\"(run[k].x), \"+r\"(run[k].y), \"+r\"(run[k].z), \"+r\"(run[k].w)",
        ];
        let words = words[self.width.ilog2() as usize - 1];
        match self.is_load {
            false if self.len.is_none() => [
                declaration,
                "memcpy(run, from, sizeof run);".into(),
                format!("{each} {{\n    asm(\"\" : {words});\n    (({vector}*)to)[k] = run[k];\n}}"),
            ],
            true => [
                declaration,
                format!("{each} run[k] = ((const {vector}*)from)[k];"),
                "memcpy(to, run, sizeof run);".into(),
            ],
            false => {
                [declaration, "memcpy(run, from, sizeof run);".into(), format!("{each} (({vector}*)to)[k] = run[k];")]
            }
        }
    }

    fn native(&self, suffix: &str, to: &Type, from: &Type, code: String) -> Native {
        let len = self.len.map_or(String::new(), |len| len.to_string());
        let name = format!("{}{len}{suffix}", if self.is_load { "load" } else { "store" });
        let parameters = [("to", to.clone()), ("from", from.clone())];
        Native::new(&name, &parameters, None, Effects::COPY, Code::Body(code))
    }
}
