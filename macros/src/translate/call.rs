//! Calls of functions.

use super::constness::{Constant, Constness, Evaluator, Origin};
use super::expr::{self, joined};
use super::facts::{Facts, Length};
use super::location::at;
use super::reach::Reach;
use super::standard::may_be_standard;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::instrument::watch::{Extent, Watch};
use crate::key::Key;
use crate::names::{is_capitalized, spelling};
use crate::parse::unfold::bare;
use crate::resolve::arrays::Declaration;
use crate::resolve::paths::{has_open_owner, is_about_threads, is_number_function, last_two};
use crate::types;
use proc_macro2::Ident;
use quote::quote;
use syn::Expr;
use syntax::counterparts::may_be_constructor;
use syntax::methods::{Properties, Property, may_be_built_in};

impl<'a> Translator<'a> {
    pub(super) fn call(&mut self, expr: &'a Expr, call: &'a syn::ExprCall) -> Node<'a> {
        if let Some(array) = Declaration::of(expr) {
            return self.declaration(&array);
        }
        let is_variable = self.names.mention(&call.func).is_some();
        let path = match bare(&call.func) {
            Expr::Macro(found) => return self.opened_macro(expr, &found.mac, call),
            Expr::Path(path) if !is_variable => path,
            _ => {
                // The closure is translated as a place, not copied, since a call may change what it has captured.
                let (start, closure) = (self.sections.passed, self.place(&call.func).node);
                let node = self.invoke(expr, closure.syntax, call, closure.facts.plain, |_, _, _| ());
                if closure.facts.may_meet {
                    self.sections.mark(&mut self.edits, expr, Extent::Call, start);
                }
                let Facts { iterator, may_meet, reach, .. } = closure.facts;
                return Node { facts: Facts { iterator, may_meet, reach, ..node.facts.caused_by(expr) }, ..node };
            }
        };
        let (owner, Some(name)) = last_two(path) else { return self.refuse(expr, "expected a name") };

        let owner_name = owner.map(spelling).unwrap_or_default();
        match (owner_name.as_str(), spelling(name).as_str()) {
            _ if self.sizes.hindsight.const_calls.contains(&Key::of(expr)) => self.const_call(expr),
            (_, "size_of" | "align_of") if call.args.is_empty() => self.rust_constant(expr),
            (_, "Some") => {
                self.holes.check_is_some_of_option(path);
                let (payload, facts) = self.exprs(&call.args);
                Node { syntax: syntax::Expr::Some(payload), facts }
            }
            _ if is_capitalized(name) => {
                self.edits.add(expr, Edit::Constructor);
                self.structure(
                    expr,
                    &path.path,
                    call.args.iter().enumerate().map(|(i, value)| (i.to_string(), value)).collect(),
                    None,
                )
            }
            ("cmp", "min" | "max") | ("mem", "swap" | "replace" | "drop") => {
                self.holes.check_is_from_core(path, quote!(<u8>));
                self.core_function(expr, name, call)
            }
            ("array", "from_fn") if call.args.len() == 1 => {
                self.holes.check_is_from_core(path, quote!(<u8, 0, fn(usize) -> u8>));
                let closure = self.argument(&call.args[0]);
                let ty = self.type_hole(expr, Edit::Probe);
                Node {
                    syntax: syntax::Expr::Generate { closure: closure.syntax.into(), ty },
                    facts: Facts { reach: Reach::DATA, length: Length::OfType, ..closure.facts.caused_by(expr) },
                }
            }
            ("iter", "zip") if call.args.len() == 2 => {
                self.holes.check_is_from_core(path, quote!(<[u8; 0], [u8; 0]>));
                let (at, left, right) = (at(name.span()), self.expr(&call.args[0]), self.expr(&call.args[1]));
                let facts = Facts { iterator: true, ..Facts::joined([&left.facts, &right.facts]).caused_by(expr) };
                let facts = facts.clone().reaching(facts.reach.derived(Reach::PRIVATE));
                if facts.reach.lends {
                    self.edits.watch(expr, Watch::Items);
                }
                let items = left.syntax.built_in(at, "into_iter", None, Vec::new());
                Node { syntax: items.built_in(at, "zip", None, vec![right.syntax]), facts }
            }

            _ if is_number_function(self.signature, path) && has_open_owner(self.signature, path) => {
                let node = self.number_or_device_call(expr, call, path, name);
                if may_be_standard(name, call) { self.standard_call(call, name, None, node) } else { node }
            }
            _ if is_number_function(self.signature, path) => {
                let function = self.number_function(path, name, None);
                let node = self.invoke(expr, function, call, true, Self::note_read_argument);
                let facts = node.facts.clone().reaching(Reach::DATA);
                let is_of_struct = may_be_standard(name, call) && !facts.plain;
                Node { facts, ..if is_of_struct { self.standard_call(call, name, None, node) } else { node } }
            }
            _ => self.device_call(expr, call, path, name),
        }
    }

    /// `T::max(a, b)` and the like, where `T` may be a number, or may have that function from a `#[device]` trait.
    fn number_or_device_call(
        &mut self,
        expr: &'a Expr,
        call: &'a syn::ExprCall,
        path: &syn::ExprPath,
        name: &Ident,
    ) -> Node<'a> {
        let probe = self.holes.probe();
        let function = self.number_function(path, name, Some(&probe));
        let node = self.invoke(expr, function, call, false, |this, argument, facts| {
            let how = this.edits.use_named("Contents");
            this.edits.note_argument(argument, facts, quote!(#probe.use_of_argument(#how)));
        });
        self.edits.add(expr, Edit::Resolve(probe));
        self.sections.passed.calls += 1;
        Node { facts: Facts { reach: node.facts.reach.derived(Reach::OWNED), ..node.facts }, ..node }
    }

    fn core_function(&mut self, expr: &'a Expr, name: &Ident, call: &'a syn::ExprCall) -> Node<'a> {
        let function = syntax::Expr::Function { at: at(name.span()), name: spelling(name), owner: None, callee: None };
        if is_folding(name) {
            return self.invoke(expr, function, call, true, Self::note_read_argument);
        }
        let mut exchanged = match spelling(name).as_str() {
            "swap" => 2,
            "replace" => 1,
            _ => 0,
        };
        let node = self.invoke(expr, function, call, true, |this, argument, facts| {
            if exchanged > 0 {
                exchanged -= 1;
                this.note_exchanged(argument, facts);
            }
        });
        Node { facts: node.facts.clone().reaching(node.facts.reach.derived(Reach::PRIVATE)), ..node }
    }

    fn note_read_argument(&mut self, argument: &Expr, facts: &Facts) {
        self.edits.note_argument(argument, facts, self.edits.use_named("Contents"));
    }

    /// `argument` is a `&mut` to what `mem::swap` or `mem::replace` reads and writes.
    fn note_exchanged(&mut self, argument: &Expr, facts: &Facts) {
        self.sizes.note_replaced_through(argument, &self.variables);
        if facts.reach.lends {
            self.edits.watch(argument, Watch::Through("update"));
        }
    }

    /// Translates a call of a function. `note` tells the simulator what the function does with an argument.
    fn invoke(
        &mut self,
        expr: &'a Expr,
        function: syntax::Expr,
        call: &'a syn::ExprCall,
        is_plain: bool,
        mut note: impl FnMut(&mut Self, &Expr, &Facts),
    ) -> Node<'a> {
        let nodes: Vec<_> = call.args.iter().map(|argument| self.expr(argument)).collect();
        call.args.iter().zip(&nodes).for_each(|(argument, node)| note(self, argument, &node.facts));
        let (arguments, mut facts) = joined(nodes);
        let folds = matches!(bare(&call.func), Expr::Path(path) if last_two(path).1.is_some_and(is_folding) && path.path.get_ident().is_none());
        facts.plain &= is_plain;
        facts = if folds {
            Facts { constness: facts.constness.clone().needing(Evaluator::ConstBlock), ..facts }
        } else {
            maybe_const_call(expr, facts)
        };
        Node { syntax: syntax::Expr::Invoke { callee: function.into(), arguments }, facts }
    }

    /// The hole that tells what `call` calls, which `probe` learns.
    pub(super) fn callee<'n>(
        &mut self,
        call: &Expr,
        probe: &Ident,
        name: &Ident,
        may_be_built_in: bool,
        arguments: impl DoubleEndedIterator<Item = (&'a Expr, &'n Node<'a>)>,
    ) -> syntax::HoleId
    where
        'a: 'n,
    {
        self.check_arguments(call, probe, arguments);
        self.holes.callee(probe, name, may_be_built_in)
    }

    /// Lets `probe` learn what `call` calls, and has rustc check the arguments against that callee.
    pub(super) fn check_arguments<'n>(
        &mut self,
        call: &Expr,
        probe: &Ident,
        arguments: impl DoubleEndedIterator<Item = (&'a Expr, &'n Node<'a>)>,
    ) where
        'a: 'n,
    {
        self.edits.add(call, Edit::Resolve(probe.clone()));
        for (from_end, (argument, node)) in arguments.rev().enumerate() {
            self.sizes.note_lending(probe, from_end, argument, &node.facts);
            match bare(argument) {
                Expr::Reference(_) | Expr::Closure(_) => {}
                _ if node.facts.constness.is_settled_constant() => {
                    self.holes.check_constant_argument(probe, from_end, argument, &node.facts);
                }
                _ => self.holes.check_not_specialized(&self.edits, probe, from_end, argument, &node.facts.constness),
            }
        }
    }

    fn device_call(&mut self, expr: &'a Expr, call: &'a syn::ExprCall, path: &syn::ExprPath, name: &Ident) -> Node<'a> {
        let start = self.sections.passed;
        let nodes: Vec<_> = call.args.iter().map(|argument| self.argument(argument)).collect();
        let probe = self.holes.probe();
        // An unknown function of a number gets the advice for methods. No built-in passes the check, having another name.
        let is_of_number = last_two(path).0.is_some_and(types::is_primitive) && !may_be_built_in(&spelling(name));
        let has_owner = path.qself.is_some() || path.path.segments.len() > 1;
        let is_standard = may_be_standard(name, call) && has_owner;
        let is_by_trait = path.qself.is_none() && last_two(path).0.is_some_and(|it| it == "Default" || it == "From");
        let callee = if is_standard && is_by_trait {
            // The result takes its type from its use, so it cannot be unwrapped.
            let private = self.root.private();
            self.holes.statements.extend(quote!(let _: #private::Probe<#private::OrdinaryFunction> = #probe;));
            self.holes.callee(&probe, name, true)
        } else if has_owner && !is_of_number && may_have_counterpart(name, call) {
            let function = self.probe_with(&call.func, Edit::ProbeAny);
            self.check_arguments(expr, &probe, call.args.iter().zip(&nodes));
            self.holes.callee_or_counterpart(&probe, &function, name, call.args.len())
        } else {
            self.callee(expr, &probe, name, is_of_number || is_standard, call.args.iter().zip(&nodes))
        };
        // The callee is a section, and so are its loops round the calls of a closure.
        (self.sections.passed.calls, self.sections.passed.closures) = (self.sections.passed.calls + 1, start.closures);
        let (arguments, facts) = joined(nodes);
        let facts = Facts { may_meet: false, reach: facts.reach.derived(Reach::OWNED), ..facts };
        let is_block_size = name == "dim" && last_two(path).0.is_some_and(|module| module == "block");
        let facts = if is_block_size && self.has_fixed_block {
            Facts {
                constness: Constness::FOLDED.doubted(self.holes.doubt_of_block_dim(name, &probe)),
                reach: Reach::DATA,
                ..facts
            }
        } else if is_about_threads(path) {
            // `warp::masked` gives a set of lanes, not a number, so its methods need probes.
            Facts { plain: facts.plain && name != "masked", reach: Reach::DATA, ..facts.caused_by(expr) }
        } else {
            Facts { plain: false, ..maybe_const_call(expr, facts) }
        };
        let node = Node { syntax: syntax::Expr::Call { at: at(expr::start(expr)), callee, arguments }, facts };
        if is_standard { self.standard_call(call, name, Some(&probe), node) } else { node }
    }
}

/// Whether `call` is spelt like that of a constructor with a counterpart. None of those takes a closure, whose
/// parameters rustc could not infer through the probe of the function.
fn may_have_counterpart(name: &Ident, call: &syn::ExprCall) -> bool {
    may_be_constructor(&spelling(name), call.args.len()) && !call.args.iter().any(ends_in_closure)
}

fn ends_in_closure(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Closure(_) => true,
        Expr::Reference(reference) => ends_in_closure(&reference.expr),
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            matches!(block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if ends_in_closure(tail))
        }
        _ => false,
    }
}

pub fn is_folding(name: &Ident) -> bool {
    Properties::of(&spelling(name)).has(Property::Folds)
}

/// A call on Rust constants counts as constant if a size depends on it. The callee is then taken to be a `const fn`.
pub fn maybe_const_call<'a>(call: &'a Expr, mut facts: Facts<'a>) -> Facts<'a> {
    facts.constness = match facts.constness {
        Constness::Constant(Constant { evaluator, .. }) if evaluator < Evaluator::Lowering => {
            Constness::Constant(Constant { calls: vec![Key::of(call)], ..Constant::by(evaluator) })
        }
        Constness::Constant(_) => Constness::RunTime(Origin::Call(call).into()),
        Constness::RunTime(_) => Constness::RunTime(Origin::Expr(call).into()),
    };
    facts
}
