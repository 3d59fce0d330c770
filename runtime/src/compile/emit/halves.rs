//! `f16` and `bf16` as C structs, since NVRTC comes without `cuda_fp16.h`.

use super::text::{indented, tokens};
use crate::compile::ir::Scalar;
use half::f16;

const F16_FROM_FLOAT: &str = r#"asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));"#;
const F16_TO_FLOAT: &str = r#"float value;
asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
return value;"#;

const BF16_FROM_FLOAT: &str = r#"#if __CUDA_ARCH__ >= 800
asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
unsigned word = __float_as_uint(value);
bits = (value != value ? word | 0x400000 : word + 0x7fff + ((word >> 16) & 1)) >> 16;
#endif"#;
const BF16_TO_FLOAT: &str = "return __uint_as_float((unsigned)bits << 16);";

/// Converts a double as the `half` crate's portable code does, which ignores the double's low 32 bits.
const FROM_HIGH_HALF: &str = "round_to_odd(value, 0xffffffff00000000)";

/// The definitions of `f16` and `bf16`, each only if `source` mentions it. The C of natives may mention these types
/// too, so the whole text is searched.
pub fn definitions_for(source: &str) -> String {
    let mut text = String::new();
    if tokens(source).any(|token| token == "f16") {
        text += &definition(Scalar::F16, F16_FROM_FLOAT, f16_from_double(), F16_TO_FLOAT);
    }
    if tokens(source).any(|token| token == "bf16") {
        text += &definition(Scalar::Bf16, BF16_FROM_FLOAT, FROM_HIGH_HALF, BF16_TO_FLOAT);
    }
    if text.contains("round_to_odd") { format!("{}\n{text}", include_str!("support/round_to_odd.cuh")) } else { text }
}

/// `f16::from_f64` rounds in one of three ways, depending on the host's CPU. The GPU follows the host.
fn f16_from_double() -> &'static str {
    let rounds_up = |above_tie: i32| f16::from_f64(1.0 + 0.5f64.powi(11) + 0.5f64.powi(above_tie)) > f16::ONE;
    match (rounds_up(22), rounds_up(40)) {
        (_, true) => "round_to_odd(value, ~0ull)",
        (true, false) => "(float)value",
        (false, false) => FROM_HIGH_HALF,
    }
}

fn definition(ty: Scalar, from_float: &str, from_double: &str, to_float: &str) -> String {
    let operator = |result: &str, symbol: &str, value: String| {
        format!("__device__ {result} operator{symbol}(HALF other) const {{ return {value}; }}\n")
    };
    let in_float = |symbol: &str| format!("(float)*this {symbol} (float)other");
    let rounded = |symbol: &str| operator("HALF", symbol, format!("HALF({})", in_float(symbol)));
    let instruction = |(name, symbol): (&str, &str)| {
        format!(
            "__device__ HALF operator{symbol}(HALF other) const {{\n    \
             asm(\"{name}.rn.HALF %0, %1, %0;\" : \"+h\"(other.bits) : \"h\"(bits));\n    return other;\n}}\n"
        )
    };
    let own = [("add", "+"), ("sub", "-"), ("mul", "*")];
    let (newer, older) = (own.map(instruction).concat(), own.map(|(_, symbol)| rounded(symbol)).concat());
    let first_card = ty.first_card_with_arithmetic() * 10;
    let arithmetic = [format!("#if __CUDA_ARCH__ >= {first_card}\n{newer}#else\n{older}#endif\n"), rounded("/")];
    let comparisons = ["==", "!=", "<", "<=", ">", ">="].map(|symbol| operator("bool", symbol, in_float(symbol)));
    let body = |text: &str| indented(&indented(text));
    let text = include_str!("support/half.cuh")
        .replace("FROM_FLOAT\n", &body(from_float))
        .replace("FROM_DOUBLE", from_double)
        .replace("TO_FLOAT\n", &body(to_float))
        .replace("OPERATORS\n", &indented(&(arithmetic.concat() + &comparisons.concat())));
    text.replace("HALF", ty.c_name()) + "\n"
}
