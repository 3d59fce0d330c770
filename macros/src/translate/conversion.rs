//! `try_from` and `try_into`. Device code cannot hold their errors, so the method that follows is lowered as that of an
//! `Option`.

use super::facts::Facts;
use super::location::at;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::names::spelling;
use crate::parse::unfold::as_string;
use crate::resolve::paths::Conversion;
use proc_macro2::Span;
use quote::quote;
use syn::Expr;

/// How Rust prints the error of a failed conversion.
const ERROR: &str = "TryFromIntError(())";

impl<'a> Translator<'a> {
    /// Translates the method `call`, whose receiver is `conversion`.
    pub(super) fn after_conversion(
        &mut self,
        expr: &'a Expr,
        call: &'a syn::ExprMethodCall,
        conversion: &Conversion<'a>,
    ) -> Node<'a> {
        let (method, message) = match &*spelling(&call.method) {
            "unwrap" => ("expect", Some(format!("called `Result::unwrap()` on an `Err` value: {ERROR}"))),
            "expect" => {
                ("expect", call.args.first().and_then(as_string).map(|text| format!("{}: {ERROR}", text.value())))
            }
            "unwrap_or" => ("unwrap_or", None),
            // The conversion is lowered as an `Option` already.
            "ok" => ("clone", None),
            "is_ok" => ("is_some", None),
            _ => ("is_none", None),
        };
        if let Some(function) = conversion.function {
            self.holes.check_is_standard_conversion(function);
            if matches!(method, "is_some" | "is_none") {
                self.holes.check_is_method_of_result(function, &call.method);
            }
        }
        let value = self.expr(conversion.value);
        self.edits.note_operand(conversion.value, &value.facts);
        let (arguments, facts) = self.exprs(call.args.iter().filter(|_| message.is_none()));
        let target = match conversion.function {
            Some(function) => self.holes.owner(function),
            None => self.type_hole(expr, Edit::Probe),
        };
        let message = message.map(|message| self.holes.add(Span::call_site(), quote!(text(#message))));
        let at = at(call.method.span());
        let converted = value.syntax.built_in(at, "try_into", Some(target), Vec::new());
        Node {
            syntax: converted.built_in(at, method, message, arguments),
            facts: Facts { plain: true, ..Facts::joined([&value.facts, &facts]).caused_by(expr).reaching(Reach::DATA) },
        }
    }
}
