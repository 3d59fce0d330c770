//! The rules for expressions. A rule's comment is an input that the rule refuses. The first rule that fires is
//! reported.

use super::Context;
use super::types::{refusal, refusal_in_arguments, refusal_of_name};
use crate::editor::in_editor;
use crate::errors::snippet;
use crate::key::Key;
use crate::names::is_capitalized;
use crate::parse::signature::Role;
use crate::parse::unfold::{self, bare, macro_name};
use crate::resolve::arrays::{ArrayKind, Declaration};
use crate::resolve::paths::{is_number_function, is_try_from, last_two};
use crate::{operators, types};
use quote::ToTokens;
use std::fmt::Display;
use syn::{Error, Expr, Lit, Stmt, Type};

type Rule = fn(&Expr, &Context) -> Option<Error>;

pub const RULES: &[Rule] = &[
    unsupported_expression,
    unsupported_literal,
    unsupported_closure,
    unsupported_macro,
    macro_without_operands,
    array_element,
    array_shape,
    dynamic_array_in_a_helper,
    dynamic_array_in_an_inner_block,
    dynamic_array_with_a_size,
    unsupported_type,
    unsupported_name,
    cuda_spelling,
    function_as_a_value,
    conversion_alone,
];

fn refuse(culprit: impl ToTokens, message: impl Display) -> Option<Error> {
    Some(Error::new_spanned(culprit, message))
}

/// `async { 1 }`, or `&raw const x`
fn unsupported_expression(expr: &Expr, _: &Context) -> Option<Error> {
    match expr {
        Expr::Async(_) | Expr::Await(_) => refuse(expr, "device code cannot be `async`"),
        Expr::RawAddr(_) => refuse(expr, "device code has no raw pointers: use a reference or a slice"),
        Expr::Binary(binary) if operators::binary_name(&binary.op).is_none() => {
            refuse(expr, "this operator is not supported in device code")
        }
        _ => None,
    }
}

/// `'a'`, `"text"` or `1u128`
fn unsupported_literal(expr: &Expr, _: &Context) -> Option<Error> {
    let Expr::Lit(literal) = expr else { return None };
    match &literal.lit {
        Lit::Bool(_) | Lit::Byte(_) | Lit::Int(_) | Lit::Float(_) => {
            refuse(expr, refusal_of_name(literal.lit.suffix())?)
        }
        Lit::Char(_) => refuse(expr, "device code has no `char`: write a byte, as in `b'a'`"),
        _ => refuse(expr, "device code has no text: a string can only be a format, as in `println!`"),
    }
}

/// `async || 1`
fn unsupported_closure(expr: &Expr, _: &Context) -> Option<Error> {
    match expr {
        Expr::Closure(syn::ExprClosure { asyncness: None, constness: None, movability: None, .. }) => None,
        Expr::Closure(_) => refuse(expr, "only plain and `move` closures are supported in device code"),
        _ => None,
    }
}

/// `dbg!(x)`, or `assert!(1 2)`. `unfold` has already replaced each supported macro whose arguments parse.
fn unsupported_macro(expr: &Expr, _: &Context) -> Option<Error> {
    let Expr::Macro(found) = expr else { return None };
    let name = macro_name(&found.mac);
    if let (Some(_), Err(error)) = (unfold::leading_arguments(&name), unfold::arguments(&found.mac)) {
        return Some(error);
    }
    let message = match &*name {
        crate::parse::recover::UNPARSED if in_editor() => return None,
        "cfg" | "line" | "column" => return None,
        "matches" => "expected `matches!(value, pattern)`".into(),
        "eprintln" | "eprint" | "dbg" => format!("device code cannot use `{name}!`: use `println!`"),
        _ => refusal_of_name(&format!("{name}!")).unwrap_or(format!(
            "device code cannot use `{name}!`, since #[kernel] and #[device] see a macro before it is expanded\n\
             help: use a #[device] function or a closure, or put the whole function inside the macro"
        )),
    };
    refuse(expr, message)
}

/// `assert_eq!(x)`
fn macro_without_operands(expr: &Expr, _: &Context) -> Option<Error> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Macro(found) = bare(&call.func) else { return None };
    let name = macro_name(&found.mac);
    (call.args.len() < unfold::leading_arguments(&name)?)
        .then(|| Error::new_spanned(expr, format!("`{name}!` needs more arguments")))
}

/// `local::array::<(u32, f32)>(4)`
fn array_element(expr: &Expr, _: &Context) -> Option<Error> {
    let element = Declaration::of(expr)?.element?;
    let is_option = types::last_name(element).is_some_and(|name| name == "Option");
    if !is_option && !matches!(types::bare(element), Type::Tuple(_) | Type::Reference(_)) {
        return refusal(element);
    }
    let message = format!(
        "a local or shared array cannot hold a `{}`: use an array for each part, or a struct with #[derive(DeviceCopy)]",
        snippet(element)
    );
    refuse(element, message)
}

/// `shared::array::<f32>(4, 4)`
fn array_shape(expr: &Expr, _: &Context) -> Option<Error> {
    let arguments = &Declaration::of(expr).filter(|array| array.given_rank().is_none())?.call.args;
    let is_shape = |shape: &Expr| match bare(shape) {
        Expr::Array(extents) => matches!(extents.elems.len(), 2 | 3),
        other => !matches!(other, Expr::Tuple(_) | Expr::Range(_)),
    };
    if arguments.len() == 1 && is_shape(&arguments[0]) {
        return None;
    }
    refuse(expr, "an array takes one shape: `len`, `[rows, cols]` or `[d0, d1, d2]`")
}

/// `#[device] fn f() { let tile = shared::dynamic::<f32>(); }`
fn dynamic_array_in_a_helper(expr: &Expr, context: &Context) -> Option<Error> {
    Declaration::of(expr)?.given_rank().filter(|_| context.signature.role != Role::Kernel)?;
    refuse(
        expr,
        "only a kernel can declare a dynamic array, since its launch gives the length: \
        write `shared::dynamic_array(len)` here, or declare it there and pass it to this function",
    )
}

/// `if c { let tile = shared::dynamic::<f32>(); }`
fn dynamic_array_in_an_inner_block(expr: &Expr, context: &Context) -> Option<Error> {
    Declaration::of(expr)?.given_rank()?;
    let declares_it = |statement: &Stmt| matches!(statement, Stmt::Local(syn::Local { init: Some(init), .. }) if std::ptr::eq(bare(&init.expr), expr));
    if context.body.stmts.iter().any(declares_it) {
        return None;
    }
    refuse(
        expr,
        "a dynamic array is declared by a `let` directly in the kernel's body, so that each \
        has one `.dynamic_shared(..)` at the launch: move it there, or write `shared::dynamic_array(len)`",
    )
}

/// `shared::dynamic::<f32>(n)`
fn dynamic_array_with_a_size(expr: &Expr, _: &Context) -> Option<Error> {
    let array = Declaration::of(expr).filter(|array| array.given_rank().is_some() && !array.call.args.is_empty())?;
    refuse(
        &array.call.args,
        "a dynamic array takes no size here: write `shared::dynamic_array` to have the launch work this one out, or \
        give it at the launch, with `.dynamic_shared(..)`",
    )
}

/// `x as u128`, or `it.collect::<Vec<_>>()`
fn unsupported_type(expr: &Expr, _: &Context) -> Option<Error> {
    if let Expr::Cast(cast) = expr { refusal(&cast.ty) } else { refusal_in_arguments(expr) }
}

/// `Vec::new()` or `u128::MAX`
fn unsupported_name(expr: &Expr, context: &Context) -> Option<Error> {
    let names = match expr {
        Expr::Path(path) => [last_two(path).0, None],
        Expr::Call(call) if context.names.mention(&call.func).is_none() => {
            let Expr::Path(path) = bare(&call.func) else { return None };
            last_two(path).into()
        }
        _ => return None,
    };
    refuse(expr, names.into_iter().flatten().find_map(|name| refusal_of_name(&name.to_string()))?)
}

/// `threadIdx.x`
fn cuda_spelling(expr: &Expr, context: &Context) -> Option<Error> {
    let Expr::Path(path) = expr else { return None };
    let cuda = path.path.get_ident().filter(|_| context.names.mention(expr).is_none())?.to_string();
    let ours = match &*cuda {
        "threadIdx" => "thread::idx()",
        "blockIdx" => "block::idx()",
        "blockDim" => "block::dim()",
        "gridDim" => "grid::dim()",
        "warpSize" => "warp::SIZE",
        _ => return None,
    };
    refuse(expr, format!("CUDA's `{cuda}` is written `{ours}`"))
}

/// `let make = shared::array::<f32>;`
fn function_as_a_value(expr: &Expr, context: &Context) -> Option<Error> {
    let Expr::Path(path) = expr else { return None };
    let (Some(owner), Some(name)) = last_two(path) else { return None };
    if is_capitalized(name) || is_number_function(context.signature, path) {
        None
    } else if ArrayKind::of(path).is_some() {
        refuse(expr, format!("`{owner}::{name}` is not a value: call it here, so that its size can be checked"))
    } else if context.arguments.contains(&Key::of(expr)) {
        None
    } else {
        refuse(expr, "in device code a function is a value only as an argument: write a closure that calls it")
    }
}

/// `let byte = u8::try_from(x);`
fn conversion_alone(expr: &Expr, _: &Context) -> Option<Error> {
    let name = match expr {
        Expr::MethodCall(call) if call.method == "try_into" => &call.method,
        Expr::Call(call) => match bare(&call.func) {
            Expr::Path(path) if is_try_from(path) => last_two(path).1?,
            _ => return None,
        },
        _ => return None,
    };
    refuse(
        name,
        "device code cannot hold this conversion's error: follow it at once with `unwrap`, `expect`, `unwrap_or`, `ok`, `is_ok` or `is_err`",
    )
}
