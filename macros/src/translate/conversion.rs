//! `try_from` and `try_into`. Device code has no `Result`, so the method that follows is lowered as that of an `Option`.

use super::facts::Facts;
use super::location::at;
use super::path::last_two;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::names::spelling;
use crate::parse::unfold::{as_string, bare};
use proc_macro2::Span;
use quote::quote;
use syn::Expr;

pub const ALONE: &str = "device code has no `Result`: follow this at once with `unwrap`, `expect`, `unwrap_or`, `ok`, \
    `is_ok` or `is_err`";

const ERROR: &str = "TryFromIntError(())";

impl<'a> Translator<'a> {
    /// Translates `call` if it takes the result of such a conversion.
    pub(super) fn after_conversion(&mut self, expr: &'a Expr, call: &'a syn::ExprMethodCall) -> Option<Node<'a>> {
        let (value, target) = match bare(&call.receiver) {
            Expr::MethodCall(inner) if inner.method == "try_into" => (&*inner.receiver, None),
            Expr::Call(inner) => {
                let Expr::Path(path) = bare(&inner.func) else { return None };
                let (Some(owner), Some(name)) = last_two(path) else { return None };
                let is_conversion = name == "try_from" && crate::types::is_primitive(owner);
                (inner.args.first().filter(|_| is_conversion)?, Some(path))
            }
            _ => return None,
        };
        let (method, message) = match &*spelling(&call.method) {
            "unwrap" => ("expect", Some(format!("called `Result::unwrap()` on an `Err` value: {ERROR}"))),
            "expect" => ("expect", Some(format!("{}: {ERROR}", as_string(call.args.first()?)?.value()))),
            "unwrap_or" => ("unwrap_or", None),
            "ok" => ("clone", None),
            "is_ok" => ("is_some", None),
            "is_err" => ("is_none", None),
            _ => return None,
        };
        let (written, value) = (value, self.expr(value));
        self.note_operand(written, &value.facts);
        let (arguments, facts) = self.exprs(call.args.iter().filter(|_| message.is_none()));
        let target = match target {
            Some(function) => self.owner_hole(function),
            None => self.type_hole(expr, Edit::Probe),
        };
        let message = message.map(|message| self.hole(Span::call_site(), quote!(text(#message))));
        let at = at(call.method.span());
        let converted = value.syntax.built_in(at, "try_into", Some(target), Vec::new());
        Some(Node {
            syntax: converted.built_in(at, method, message, arguments),
            facts: Facts { plain: true, ..Facts::joined([&value.facts, &facts]).caused_by(expr).reaching(Reach::DATA) },
        })
    }
}
