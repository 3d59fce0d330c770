//! The functions of C's maths library on constants, computed by Rust's methods as the simulator computes them.

use crate::compile::ir::Scalar;

macro_rules! by_name {
    ($float:ty, $name:expr, $words:expr; $($c_name:literal => $method:ident($($argument:ident),*)),* $(,)?) => {{
        let values: Vec<$float> = $words.iter().map(|word| <$float>::from_bits(*word as _)).collect();
        let result = match ($name, &values[..]) {
            $(($c_name, &[$($argument),*]) => <$float>::$method($($argument),*),)*
            (name, _) => unreachable!("`{name}` needs a row here"),
        };
        u64::from(result.to_bits())
    }};
}

macro_rules! in_type {
    ($float:ty, $name:expr, $words:expr) => {
        by_name! { $float, $name, $words;
            "fabs" => abs(x), "copysign" => copysign(x, y), "fmin" => min(x, y), "fmax" => max(x, y),
            "floor" => floor(x), "ceil" => ceil(x), "round" => round(x), "rint" => round_ties_even(x),
            "trunc" => trunc(x), "fma" => mul_add(x, y, z), "sqrt" => sqrt(x), "cbrt" => cbrt(x),
            "hypot" => hypot(x, y), "pow" => powf(x, y), "exp" => exp(x), "exp2" => exp2(x), "expm1" => exp_m1(x),
            "log" => ln(x), "log1p" => ln_1p(x), "log2" => log2(x), "log10" => log10(x),
            "sin" => sin(x), "cos" => cos(x), "tan" => tan(x), "asin" => asin(x), "acos" => acos(x),
            "atan" => atan(x), "atan2" => atan2(y, x), "sinh" => sinh(x), "cosh" => cosh(x), "tanh" => tanh(x),
            "asinh" => asinh(x), "acosh" => acosh(x), "atanh" => atanh(x),
        }
    };
}

/// The word of the function `name` on `words`. All have the type `ty`, which is `f32` or `f64`.
pub fn call(name: &str, ty: Scalar, words: &[u64]) -> u64 {
    if ty == Scalar::F32 { in_type!(f32, name, words) } else { in_type!(f64, name, words) }
}
