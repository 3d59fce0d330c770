//! The natives that the generator calls, and those that the transforms add.

use super::expressions::on_floats;
use super::{Interpreter, Leave, undefined};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Code, Expr, Native, Scalar, Type, VarId};

impl Interpreter<'_> {
    pub(super) fn native(&mut self, native: &Native, arguments: &[Expr], result: Option<VarId>) -> Result<(), Leave> {
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>, _>>()?;
        let element = arguments.first().and_then(|pointer| pointer.ty().element()).and_then(Type::as_scalar);
        match (&values[..], result, element) {
            ([], Some(result), _) => {
                self.variables[result.0] = Some(1);
                self.effects.push((result, 0, 0));
            }
            (&[address, addend], Some(result), Some(ty)) if native.effects.is_atomic => {
                let old = self.load(address, ty)?;
                self.variables[result.0] = Some(old);
                self.store(address, ty, old + addend)?;
            }
            (&[to, from], None, _) => self.move_wide(native, to, from)?,
            (&[to, a, b], None, Some(ty)) => self.compute_in_pairs(native, ty, to, [a, b])?,
            _ => unreachable!("the tests call no {}", native.name),
        }
        Ok(())
    }

    /// Makes the accesses that the CUDA C of a `WideMove` makes.
    fn move_wide(&mut self, native: &Native, to: i128, from: i128) -> Result<(), Leave> {
        let Code::Body(code) = &native.code else { unreachable!("a wide move has a body") };
        let vectors = [("unsigned short run", 2), ("unsigned run", 4), ("uint2 run", 8), ("uint4 run", 16)];
        let (_, width) = vectors.into_iter().find(|(vector, _)| code.starts_with(vector)).expect("a known vector");
        let memory = if native.name.starts_with("load") { from } else { to };
        for access in number_after(code, "int k = ")..number_after(code, "k < ") {
            let offset = (access * width) as i128;
            self.require_alignment(memory + offset, width)?;
            let bytes = self.read(from + offset, width)?;
            self.write(to + offset, &bytes)?;
        }
        Ok(())
    }

    /// Does what the instruction in the CUDA C of a packed operation does.
    fn compute_in_pairs(&mut self, native: &Native, ty: Scalar, to: i128, [a, b]: [i128; 2]) -> Result<(), Leave> {
        let Code::Body(code) = &native.code else { unreachable!("a packed operation has a body") };
        let is_used = |name: &str| code.contains(&format!("{name}.rn.{}x2", ty.rust_name()));
        let operators = [("add", Add), ("sub", Sub), ("mul", Mul)];
        let (_, op) = operators.into_iter().find(|(name, _)| is_used(name)).expect("a known instruction");
        for offset in (0..number_after(code, "k < ")).map(|lane| (lane * ty.size()) as i128) {
            let value = on_floats(op, ty, self.load(a + offset, ty)?, self.load(b + offset, ty)?);
            self.store(to + offset, ty, value)?;
        }
        Ok(())
    }
}

fn number_after(code: &str, prefix: &str) -> usize {
    let digits = code.split_once(prefix).and_then(|(_, rest)| rest.split(';').next());
    digits.and_then(|digits| digits.parse().ok()).expect("the code has a loop with constant bounds")
}

/// A division by the host's multiplier and shift, computed without the tricks of the CUDA C.
pub(super) fn by_multiplying(name: &str, ty: Scalar, arguments: &[i128]) -> Result<i128, Leave> {
    let &[a, b, multiplier, shift] = arguments else { unreachable!("the tests call no {name}") };
    if b == 0 || (name.ends_with("_small") && a.max(b) > i32::MAX.into()) {
        return undefined(format!("{name}({a}, {b})"));
    }
    let high = if ty.is_signed() {
        (a * multiplier) >> ty.bits()
    } else {
        ((a as u128 * multiplier as u128) >> ty.bits()) as i128
    };
    let quotient = (((high + a) >> shift) + i128::from(a < 0)) * b.signum();
    Ok(match name.trim_end_matches("_small") {
        "divide" => quotient,
        "modulo" => a - quotient * b,
        _ => (a - quotient * b).rem_euclid(b),
    })
}
