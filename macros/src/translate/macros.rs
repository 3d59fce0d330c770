//! `assert!`, `panic!`, `println!` and their kin.
//!
//! The GPU records only the arguments' values, as 64-bit words. The host formats them with the user's format string.

use super::facts::Facts;
use super::location::at;
use super::{Node, Translator};
use crate::editor::in_editor;
use crate::errors::snippet;
use crate::instrument::edit::{Edit, Message, Verified};
use crate::names::{ends, hidden, spanning};
use crate::parse::unfold::{self, as_string, macro_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syntax::{Report, Shown};

impl<'a> Translator<'a> {
    /// `cfg!`, `line!` or `column!`, or in the editor a statement that does not parse.
    pub(super) fn unopened_macro(&mut self, expr: &'a Expr, mac: &syn::Macro) -> Node<'a> {
        if macro_name(mac) == crate::parse::recover::UNPARSED {
            self.edits.add(expr, Edit::Unparsed);
            return Node::refused();
        }
        Node { facts: Facts::rust_constant(true), ..self.rust_constant(expr) }
    }

    pub(super) fn opened_macro(&mut self, expr: &'a Expr, mac: &syn::Macro, call: &'a syn::ExprCall) -> Node<'a> {
        let full_name = macro_name(mac);
        let (name, span) = (full_name.trim_start_matches("debug_"), ends(mac).0);
        let arguments: Vec<_> = call.args.iter().collect();
        let (operands, format) = arguments.split_at(unfold::leading_arguments(name).unwrap_or(0));
        let at = at(span);
        let (shown, closure, mut message) = self.format_arguments(format);
        let mut in_body =
            closure.map_or(Message::AsWritten, |closure| Message::Formatted { position: operands.len(), closure });
        let mut verification = None;
        let report = match (name, operands) {
            ("assert", [condition]) => {
                let default = quote!(::core::concat!("assertion failed: ", ::core::stringify!(#condition)));
                let default = crate::names::unplaced(default);
                if message.is_none() {
                    in_body = Message::Default(default.clone());
                }
                message = message.or(Some(quote!(::std::string::String::from(#default))));
                Report::Holds(self.expr(condition).syntax.into())
            }
            (_, [left, right]) => self.comparison(left, right, name == "assert_eq", &mut message, &mut verification),
            ("println" | "print", _) => {
                let end = if name == "println" { "\n" } else { "" };
                let line = message.unwrap_or(quote!(::std::string::String::new()));
                message = Some(quote!(#line + #end));
                Report::Print
            }
            _ => {
                message = Some(panic_message(name, message));
                Report::Panic
            }
        };
        self.edits.add(expr, Edit::Macro(if in_editor() { Message::AsWritten } else { in_body }));
        verification.into_iter().for_each(|edit| self.edits.add(expr, edit));
        let words = hidden("words", 0);
        let message =
            self.holes.add(Span::call_site(), quote!(message(move |#[allow(unused_variables)] #words| #message)));
        let mut syntax = syntax::Expr::Report { at, report, message, shown };
        if name != full_name {
            let enabled = self.holes.constant(Span::call_site(), quote!(&::core::cfg!(debug_assertions)));
            syntax = syntax::Expr::If { condition: enabled.into(), then: syntax.into(), otherwise: None };
        }
        Node { syntax, facts: Facts::refused().caused_by(expr) }
    }

    fn comparison(
        &mut self,
        left: &'a Expr,
        right: &'a Expr,
        equal: bool,
        message: &mut Option<TokenStream>,
        verification: &mut Option<Edit>,
    ) -> Report {
        let (left_node, right_node) = (self.expr(left), self.expr(right));
        self.edits.note_looked_at(left, &left_node.facts, true);
        self.edits.note_looked_at(right, &right_node.facts, true);
        let is_plain = left_node.facts.plain && right_node.facts.plain;
        let probes = if is_plain {
            (self.probe_with(left, Edit::ProbeShown), self.probe_with(right, Edit::ProbeShown))
        } else {
            let (probes, check) = self.probe_compared(left, right);
            *verification =
                Some(Edit::Verify { check, probe: probes[0].clone(), result: Verified::Assertion { equal } });
            probes.into()
        };
        let overload = (!is_plain).then(|| self.overload("Eq", ends(left).0, &probes.0, &probes.1));
        let (left, right, private) = (read(&probes.0), read(&probes.1), self.root.private());
        let detail = message
            .take()
            .map_or(quote!(::core::option::Option::None), |detail| quote!(::core::option::Option::Some(#detail)));
        let [left, right] = [left, right].map(|value| quote!(&(&#private::Operand(#value)).__debugged()));
        *message = Some(quote!(#private::comparison_failed(#equal, #left, #right, #detail)));
        let (left, right) = (self.shown(left_node, &probes.0), self.shown(right_node, &probes.1));
        Report::Compare { equal, left: left.into(), right: right.into(), overload }
    }

    /// A value with the hole for its type.
    fn shown(&mut self, value: Node, probe: &Ident) -> Shown {
        Shown { value: value.syntax, ty: self.holes.add(Span::call_site(), quote!(declared(#probe.__declared()))) }
    }

    /// The values that the GPU records, the closure that formats them, and its call on the host.
    ///
    /// The simulator calls the same closure, so the format is written once and its mistakes are reported once.
    fn format_arguments(&mut self, arguments: &[&'a Expr]) -> (Vec<Shown>, Option<Ident>, Option<TokenStream>) {
        let Some((format, arguments)) = arguments.split_first() else { return (Vec::new(), None, None) };
        let (mut values, mut parameters, mut recorded) = (Vec::new(), Vec::new(), Vec::new());
        let counts = as_string(format).map(|format| crate::parse::format::counts(&format.value())).unwrap_or_default();
        let shown = arguments.iter().enumerate().map(|(position, argument)| {
            let (name, value) = unfold::format_argument(argument);
            // A width is a `usize`, and its type may be inferred from that.
            let is_count = counts
                .iter()
                .any(|count| *count == position.to_string() || name.is_some_and(|name| *count == snippet(name)));
            let shown = if as_string(value).is_some() {
                value.to_token_stream()
            } else {
                let node = self.expr(value);
                self.edits.note_looked_at(value, &node.facts, false);
                let probe = self.probe_with(value, if is_count { Edit::ProbeShown } else { Edit::Show });
                values.push(self.shown(node, &probe));
                recorded.push(read(&probe));
                parameters.push(hidden("shown", values.len()));
                spanning(parameters.last(), ends(value))
            };
            let name = name.into_iter();
            quote!(#(#name =)* #shown)
        });
        let shown: Vec<_> = shown.collect();
        let (closure, text) =
            (self.holes.hidden("format"), quote_spanned!(ends(format).0=> ::std::format!(#format, #(#shown),*)));
        let private = self.root.private();
        self.holes.prologue.extend(quote!(let #closure = |#(#parameters),*| #private::as_host_code(|| #text);));
        (values, Some(closure.clone()), Some(quote!(#closure(#(#recorded),*))))
    }
}

fn read(probe: &Ident) -> TokenStream {
    let words = hidden("words", 0);
    quote!(#probe.read(#words))
}

/// The standard library's words for each macro that panics.
fn panic_message(name: &str, detail: Option<TokenStream>) -> TokenStream {
    let lead = match name {
        "unreachable" => "internal error: entered unreachable code",
        "todo" => "not yet implemented",
        "unimplemented" => "not implemented",
        _ => return detail.unwrap_or(quote!(::std::string::String::from("explicit panic"))),
    };
    match detail {
        Some(detail) => quote!(::std::format!("{}: {}", #lead, #detail)),
        None => quote!(::std::string::String::from(#lead)),
    }
}
