//! Splits a small array of integers into variables, whose ranges the prover follows, if all its indices are constants.

use super::{SMALL_ARRAY, constant_arrays};
use crate::compile::ir::{DataFlow, Expr, ExprKind, Init, Kernel, Space, Stmt, Type, VarId, walk};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn split_small_arrays(kernel: &mut Kernel) {
    let arrays = splittable(kernel);
    if arrays.is_empty() {
        return;
    }
    let assigned = walk::assigned_variables(&kernel.body);
    let mut elements: FxHashMap<VarId, Vec<Expr>> = FxHashMap::default();
    for array in arrays {
        let (name, ty) = (kernel.variable(array).name.clone(), kernel.variable(array).ty.clone());
        let Type::Array(element, len) = ty else { unreachable!("only arrays are split") };
        let mut variable = |position| {
            let var = kernel.add_local(format!("{name}{position}"), Type::clone(&element), assigned.contains(&array));
            kernel.place(var)
        };
        elements.insert(array, (0..len).map(&mut variable).collect());
    }

    let is_split = |array: &Expr| array.as_var().is_some_and(|var| elements.contains_key(&var));
    let element_of = |array: &Expr, position: usize| match (array.as_word(), array.ty().element()) {
        (Some(_), Some(element)) => Expr::word(element.clone(), 0),
        _ => array.index(&Expr::usize(position)),
    };
    let mut body = std::mem::take(&mut kernel.body);
    walk::replace_statements(&mut body, &mut |mut stmt, out| match &mut stmt {
        Stmt::Let(array, init) if elements.contains_key(array) => {
            out.extend(elements[array].iter().enumerate().filter_map(|(position, element)| {
                let value = match init {
                    Init::List(values) => values[position].clone(),
                    Init::Value(source) => element_of(source, position),
                    // A faulted thread may skip the copy that fills the array, and the prover needs a value then too.
                    Init::Zero | Init::Later => Expr::word(element.ty().clone(), 0),
                };
                Some(Stmt::Let(element.as_var()?, Init::Value(value)))
            }));
        }
        Stmt::Let(array, Init::Value(source)) if is_split(source) => {
            out.push(Stmt::Let(*array, Init::List(source.as_var().map_or(Vec::new(), |var| elements[&var].clone()))));
        }
        Stmt::Assign { place, value } if is_split(place) || is_split(value) => {
            let Type::Array(_, len) = place.ty() else { unreachable!("an array is copied to an array") };
            out.extend((0..*len).map(|at| Stmt::Assign { place: element_of(place, at), value: element_of(value, at) }));
        }
        Stmt::Call(call) => {
            call.results.retain(|result| !elements.contains_key(result));
            out.push(stmt);
        }
        _ => out.push(stmt),
    });
    walk::replace_expressions(&mut body, &mut |expr| {
        let ExprKind::Index { base, index } = expr.kind() else { return None };
        Some(elements.get(&base.as_var()?)?[index.as_word()? as usize].clone())
    });
    kernel.body = body;
}

/// The arrays on which a check depends, and which are only indexed by constants or copied whole.
fn splittable(kernel: &Kernel) -> Vec<VarId> {
    let flow = DataFlow::of(kernel);
    let (mut arrays, mut refused) = (Vec::new(), constant_arrays(kernel));
    walk::statements(&kernel.body, &mut |stmt| {
        if let Stmt::Let(var, _) = stmt
            && let Type::Array(element, 1..=SMALL_ARRAY) = &kernel.variable(*var).ty
            && element.as_scalar().is_some_and(|scalar| scalar.is_integer())
            && kernel.variable(*var).space == Space::Local
            && flow.reaches_a_check(*var)
            && !flow.is_borrowed(*var)
        {
            arrays.push(*var);
        }
        let is_copy = match stmt {
            Stmt::Let(_, Init::Value(source)) => matches!(source.ty(), Type::Array(..)),
            // A copy element by element would change an index that reads the array which it writes.
            Stmt::Assign { place, value } => {
                matches!(place.ty(), Type::Array(..)) && !has_loaded_index(place) && !has_loaded_index(value)
            }
            _ => false,
        };
        for expr in stmt.expressions().into_iter().filter(|expr| !is_copy || expr.as_var().is_none()) {
            note_other_uses(expr, &mut refused);
        }
    });
    arrays.retain(|array| !refused.contains(array));
    arrays
}

fn has_loaded_index(place: &Expr) -> bool {
    let mut loads = false;
    place.loads_on_the_way(&mut |_, _| loads = true);
    loads
}

/// Adds the variables that `expr` uses in any way but by a constant index that is in bounds.
fn note_other_uses(expr: &Expr, refused: &mut FxHashSet<VarId>) {
    if let ExprKind::Index { base, index } = expr.kind()
        && let (Type::Array(_, len), Some(_)) = (base.ty(), base.as_var())
        && index.as_word().is_some_and(|position| position < *len as u64)
    {
        return;
    }
    refused.extend(expr.as_var());
    expr.operands().into_iter().for_each(|operand| note_other_uses(operand, refused));
}
