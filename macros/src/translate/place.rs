//! Places: reading, borrowing and assigning them, and telling the simulator of those accesses.

use super::expr::{joined, member_name, start};
use super::facts::{Facts, Parts};
use super::location::at;
use super::reach::Reach;
use super::{Node, Translator, refusals};
use crate::resolve::paths::as_ident;

use crate::instrument::edit::Edit;
use crate::names::{ends, mentions};
use crate::parse::unfold::bare;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Expr, UnOp};

/// A translated place. `steps` counts the fields, indices and dereferences that lead to it from its `root`.
pub struct Place<'a> {
    pub(super) node: Node<'a>,
    pub(super) root: &'a Expr,
    pub(super) root_facts: Facts<'a>,
    pub(super) indices: Vec<&'a Expr>,
    pub(super) steps: usize,
}

impl Place<'_> {
    /// Whether the place may lie in memory that threads share, and is no slice.
    pub(super) fn may_be_shared(&self) -> bool {
        let Reach { shares, lends, .. } = self.root_facts.reach;
        self.node.facts.reach != Reach::VIEW && ((lends && self.steps > 0) || (shares && !self.indices.is_empty()))
    }
}

impl<'a> Translator<'a> {
    pub(super) fn place(&mut self, expr: &'a Expr) -> Place<'a> {
        let expr = bare(expr);
        match expr {
            Expr::Field(syn::ExprField { base, .. })
            | Expr::Index(syn::ExprIndex { expr: base, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: base, .. }) => {
                let base = self.place(base);
                self.step_into(base, expr)
            }
            _ => {
                let node = self.expr(expr);
                self.edits.take_back_duplicate(expr);
                let root_facts = node.facts.clone();
                Place { node, root: expr, root_facts, indices: vec![], steps: 0 }
            }
        }
    }

    /// The part of `place` that `expr` names. A function of its own, so that its large stack frame is not part of the
    /// recursion.
    fn step_into(&mut self, mut place: Place<'a>, expr: &'a Expr) -> Place<'a> {
        if let (Expr::Index(_), Some(message)) = (expr, refusals::index_by_index(&place)) {
            self.refuse(expr, message);
        }
        let position = if let Expr::Index(index) = expr {
            Some((self.index(&index.index), self.index_hole(index, &place)))
        } else {
            None
        };
        let base = place.node;
        let mut facts = Facts::joined([&base.facts]);
        place.steps += 1;
        match (base.facts.parts, expr) {
            (parts, Expr::Unary(_)) => facts.parts = parts,
            (Parts::DoNotFold, _) => facts = facts.at_run_time(expr),
            (Parts::FoldOnce, _) => facts.parts = Parts::DoNotFold,
            _ => {}
        }
        let syntax = match (expr, position) {
            (Expr::Field(field), _) => {
                syntax::Expr::Field { base: base.syntax.into(), name: member_name(&field.member) }
            }
            (Expr::Index(index), Some((position, overload))) => {
                place.indices.push(&index.index);
                let is_view = place.root_facts.reach.shares && matches!(bare(&index.index), Expr::Range(_));
                facts.reach = match is_view {
                    true => Reach::VIEW,
                    false if facts.reach.lends && self.signature.has_groups() => Reach::ANY,
                    false => Reach::DATA,
                };
                facts.constness = facts.constness.and(&position.facts.constness);
                if !place.root_facts.constness.is_settled_constant() && !facts.constness.is_replaced_length() {
                    facts = facts.caused_by(expr);
                }
                let (start, bracket) = (at(start(expr)), at(index.bracket_token.span.open()));
                syntax::Expr::Index {
                    start,
                    bracket,
                    base: base.syntax.into(),
                    index: position.syntax.into(),
                    overload,
                }
            }
            _ => syntax::Expr::Deref(base.syntax.into()),
        };
        if matches!(bare(place.root), Expr::Call(_)) && !facts.constness.is_settled_constant() {
            facts = facts.caused_by(expr);
        }
        place.node = Node { syntax, facts };
        place
    }

    /// Translates an index, in which every literal is a `usize`.
    pub(super) fn index(&mut self, index: &'a Expr) -> Node<'a> {
        match bare(index) {
            Expr::Range(range) => {
                self.edits.add(index, Edit::Part);
                self.range(range, true)
            }
            Expr::Array(array) => {
                let nodes: Vec<_> = array.elems.iter().map(|element| self.typed_by_context(element)).collect();
                let (parts, facts) = joined(nodes);
                Node { syntax: syntax::Expr::Tuple(parts), facts }
            }
            _ => self.typed_by_context(index),
        }
    }

    pub(super) fn read(&mut self, expr: &'a Expr) -> Node<'a> {
        let place = self.place(expr);
        self.edits.note_read(expr, &place);
        place.node
    }

    pub(super) fn borrow(&mut self, expr: &'a Expr, reference: &'a syn::ExprReference) -> Node<'a> {
        let (place, mutable) = (self.place(&reference.expr), reference.mutability.is_some());
        if mutable {
            if let Some(refused) = self.refuse_constant_memory(expr, &place) {
                return refused;
            }
            self.hoist(expr, None, &place, false);
        }
        let reach = match place.node.facts.reach {
            _ if place.may_be_shared() => Reach::ANY,
            Reach::DATA => Reach::PRIVATE,
            reach if mutable => reach.when_assigned(),
            reach => reach,
        };
        let facts = Facts {
            reach,
            length: place.node.facts.length.clone(),
            parts: place.node.facts.parts,
            ..Facts::joined([&place.node.facts])
        };
        Node { syntax: syntax::Expr::Borrow { mutable, place: place.node.syntax.into() }, facts }
    }

    pub(super) fn assign(&mut self, expr: &'a Expr, assign: &'a syn::ExprAssign) -> Node<'a> {
        let facts = Facts::refused().caused_by(expr);
        if matches!(
            bare(&assign.left),
            Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Infer(_)
        ) {
            let value = self.expr(&assign.right);
            let pattern = self.assignee(&assign.left);
            self.edits.note_taken_apart(expr, &assign.right, matches!(bare(&assign.left), Expr::Infer(_)));
            return Node { syntax: syntax::Expr::Destructure { pattern, value: value.syntax.into() }, facts };
        }
        let place = if self.is_field_of_mutable_variable(&assign.left) {
            // The field may have been moved out of, and can then be borrowed only after it has been assigned.
            self.target_tracked_by(&assign.left, expr, Edit::TrackAssignment)
        } else {
            self.target(&assign.left)
        };
        if let Some(refused) = self.refuse_constant_memory(expr, &place) {
            return refused;
        }
        let is_late = self.names.named_by(&assign.left).is_some_and(|id| self.names.variable(id).is_late);
        let value = if is_late { self.expr(&assign.right) } else { self.typed_by_context(&assign.right) };
        self.hoist(expr, Some(&assign.right), &place, false);
        Node { syntax: syntax::Expr::Assign { place: place.node.syntax.into(), value: value.syntax.into() }, facts }
    }

    fn is_field_of_mutable_variable(&self, place: &Expr) -> bool {
        let Expr::Field(field) = bare(place) else { return false };
        let variable = self.names.named_by(bare(&field.base)).map(|id| self.names.variable(id));
        variable.is_some_and(|variable| variable.is_mutable) || self.is_field_of_mutable_variable(&field.base)
    }

    /// `place op= value`. The value goes first whatever its type, so that `s[t] += s[t + 1]` compiles.
    pub(super) fn update(&mut self, expr: &'a Expr, binary: &'a syn::ExprBinary, name: &str) -> Node<'a> {
        let place = self.place(&binary.left);
        if let Some(refused) = self.refuse_constant_memory(expr, &place) {
            return refused;
        }
        let value = self.beside(&binary.right, &place.node.facts);
        self.edits.note_operand(&binary.right, &value.facts);
        let overload = (!place.node.facts.plain || !value.facts.plain).then(|| {
            let target = if place.may_be_shared() { Edit::ProbeSharedTarget } else { Edit::ProbeTarget };
            let left = self.probe_of_operand(&binary.left, &place.node.facts, target);
            let right = self.probe_of_operand(&binary.right, &value.facts, Edit::Probe);
            self.overload(name, ends(binary.op).0, &left, &right)
        });
        if overload.is_none() && place.may_be_shared() {
            self.edits.add(&binary.left, Edit::Track("update"));
        }
        self.hoist(expr, Some(&binary.right), &place, overload.is_some() || place.steps > 0);
        let (at, operator) = (at(start(expr)), crate::operators::named(name));
        let syntax = syntax::Expr::Update {
            at,
            operator,
            place: place.node.syntax.into(),
            value: value.syntax.into(),
            overload,
        };
        Node { syntax, facts: Facts::refused().caused_by(expr) }
    }

    /// A place that is assigned.
    pub(super) fn target(&mut self, expr: &'a Expr) -> Place<'a> {
        self.target_tracked_by(expr, expr, Edit::Track("write"))
    }

    /// As `target`. If threads may share the place, the edit `track` of `edited` tells the simulator of the write.
    fn target_tracked_by(&mut self, expr: &'a Expr, edited: &Expr, track: Edit) -> Place<'a> {
        let place = self.place(expr);
        if place.may_be_shared() {
            self.edits.add(edited, track);
        }
        self.sizes.note_replaced(expr, &self.variables);
        place
    }

    pub(super) fn refuse_constant_memory(&mut self, expr: &Expr, place: &Place) -> Option<Node<'a>> {
        refusals::write_to_constant_memory(place, self.names).map(|message| self.refuse(expr, message))
    }

    /// Hoists the indices of one of the places in `(a, b) = ..`, which has to stay a place.
    pub(super) fn hoist_within(&mut self, whole: &Expr, place: &Place) {
        if !place.indices.is_empty() {
            self.edits.add(whole, Edit::Lend);
            self.hoist(whole, None, place, false);
            self.edits.add(whole, Edit::Follow);
        }
    }

    /// Moves `value` and the indices of `place` ahead of `whole`, where that is needed. A view is borrowed before its
    /// index is evaluated, unlike a real slice. So `s[s.len() - 1] = v` has to become `match (v, s.len() - 1) { (v, i)
    /// => s[i] = v }`. With `always`, `value` moves even if no index does.
    pub(super) fn hoist(&mut self, whole: &Expr, value: Option<&Expr>, place: &Place, always: bool) {
        let uses_root =
            |root: &Ident| place.indices.iter().any(|index| mentions(index.to_token_stream(), &|name| name == root));
        // The arm of the added `match` would drop the temporaries of an index too early.
        let must_move = as_ident(place.root).is_some_and(uses_root)
            || (always && place.indices.iter().any(|index| crate::instrument::temporaries::leaves_temporary(index)));
        let indices = if must_move { &place.indices[..] } else { &[] };
        if indices.is_empty() && !always {
            return;
        }
        let parts = value.into_iter().chain(indices.iter().copied()).map(|part| {
            let name = self.holes.hidden("value");
            self.edits.hoist(part, name.clone());
            name
        });
        let names = parts.collect();
        self.edits.add(whole, Edit::Hoisted(names));
    }
}
