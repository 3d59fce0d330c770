//! Computes the sizes of one launch, by the same folding that gives constant sizes.

use super::formula::{FormulaId, Input, Node, Operation};
use super::{LaunchSizes, SizedArray, Word};
use crate::compile::ir::{BinaryOp, Expr, Kernel};
use crate::compile::numbers;

/// The sizes of one launch.
#[derive(Debug, Default)]
pub struct Sizes {
    /// The shape of each of [`LaunchSizes::arrays`], filled up with ones.
    pub shapes: Vec<[usize; 3]>,
    /// The value of each [`ParameterSource::Computed`](crate::compile::ir::ParameterSource::Computed).
    pub words: Vec<u64>,
}

/// Why the launch has no size for an array.
pub struct Failure<'a> {
    pub array: &'a SizedArray,
    pub reason: String,
}

#[derive(Clone)]
struct Number {
    value: Expr,
    /// Whether some step on the way overflowed. `value` is then what a GPU would compute.
    overflowed: bool,
}

/// A formula's value, or the message of the panic that it would be in Rust.
type Outcome = Result<Number, String>;

impl LaunchSizes {
    /// The numbers of a launch on which its sizes depend.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.steps
            .iter()
            .filter_map(|(_, it)| if let Operation::Input(input) = it.operation { Some(input) } else { None })
    }

    /// The sizes for the launch whose numbers `read` gives. Unless it `has_threads`, it gets to no declaration.
    pub fn evaluate(
        &self,
        kernel: &Kernel,
        has_threads: bool,
        read: impl Fn(Input) -> u64,
    ) -> Result<Sizes, Failure<'_>> {
        let position = |id: &FormulaId| self.steps.partition_point(|(known, _)| known < id);
        // Every step is computed, but a failure counts only where its value is used.
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(self.steps.len());
        for (_, node) in &self.steps {
            let operands = Vec::from_iter(node.operands.iter().map(|operand| &outcomes[position(operand)]));
            let outcome = step(node, &operands, kernel, &read);
            outcomes.push(outcome);
        }
        let word = |id: &FormulaId| outcomes[position(id)].as_ref().ok().and_then(|number| number.value.as_word());

        let mut shapes = Vec::with_capacity(self.arrays.len());
        for array in &self.arrays {
            let is_reached = array.is_reached.is_none_or(|flag| has_threads && word(&flag) != Some(0));
            let mut shape = [1; 3];
            for (extent, id) in shape.iter_mut().zip(&array.shape) {
                *extent = match &outcomes[position(id)] {
                    _ if !is_reached => 0,
                    Ok(Number { overflowed: false, .. }) => word(id).unwrap_or(0) as usize,
                    Ok(_) => {
                        return Err(Failure {
                            array,
                            reason: "it overflows, to below 0 or past its type's limit".into(),
                        });
                    }
                    Err(reason) => return Err(Failure { array, reason: reason.clone() }),
                };
            }
            shapes.push(shape);
        }
        let words = self.words.iter().map(|computed| match computed {
            Word::Extent { array, axis } => shapes[*array][*axis] as u64,
            // A thread that needs a value whose formula fails faults on the way to it.
            Word::FromFloats(formula) => word(formula).unwrap_or(0),
        });
        Ok(Sizes { words: words.collect(), shapes })
    }
}

fn step(node: &Node, operands: &[&Outcome], kernel: &Kernel, read: &impl Fn(Input) -> u64) -> Outcome {
    // These leave an operand unevaluated, which may then fail.
    if let (Operation::Select | Operation::Binary(BinaryOp::And | BinaryOp::Or), [first, ..]) =
        (&node.operation, operands)
    {
        let Number { value: condition, overflowed } = (*first).clone()?;
        let chosen = match (&node.operation, condition.as_bool() == Some(true)) {
            (Operation::Select, is_true) => operands[if is_true { 1 } else { 2 }],
            (Operation::Binary(BinaryOp::And), true) | (Operation::Binary(BinaryOp::Or), false) => operands[1],
            _ => first,
        };
        return chosen.clone().map(|number| Number { overflowed: overflowed || number.overflowed, ..number });
    }
    let operands = operands.iter().map(|&operand| operand.clone()).collect::<Result<Vec<_>, _>>()?;
    let mut overflowed = operands.iter().any(|operand| operand.overflowed);
    let values = Vec::from_iter(operands.into_iter().map(|operand| operand.value));
    let value = match &node.operation {
        Operation::Constant { word, wrapped } => {
            overflowed = *wrapped;
            Expr::word(node.ty, *word)
        }
        Operation::Input(input) => Expr::word(node.ty, read(*input)),
        Operation::Unary(op) => values[0].unary(*op),
        Operation::Binary(op) => {
            let is_too_far = |distance| !(0..i128::from(node.ty.bits())).contains(&distance);
            overflowed |= matches!(op, BinaryOp::Shl | BinaryOp::Shr) && values[1].as_int().is_some_and(is_too_far);
            values[0].binary(*op, &values[1])
        }
        Operation::Cast => values[0].cast(node.ty),
        Operation::Method { name, owner, part } => {
            let applied = numbers::apply(name, *owner, &values).expect("lowering applied the same method");
            if let Some((_, message)) = applied.requires.first() {
                return Err(message.to_string());
            }
            applied.result.parts()[*part].clone()
        }
        Operation::Check(site) if values[0].as_bool() == Some(false) => {
            let shown = Vec::from_iter(values[1..].iter().filter_map(Expr::as_word));
            return Err(kernel.sites[site.0].message.render(&shown));
        }
        Operation::Check(_) => values[0].clone(),
        _ => unreachable!("a launch computes only numbers that it knows"),
    };
    // Only a division by zero does not fold.
    let word = value.as_word().ok_or("attempt to divide by zero")?;
    Ok(Number { overflowed: overflowed || value.is_wrapped(), value: Expr::word(node.ty, word) })
}
