//! Declarations of local and shared arrays.

use super::facts::{Constness, Facts, Length, Origin};
use super::location::at;
use super::reach::Reach;
use super::{Node, Translator, refusals};
use crate::instrument::edit::Edit;
use crate::key::Key;
use crate::names::{ends, hidden, spelling};
use crate::parse::unfold::bare;
use crate::resolve::arrays::{ArrayKind, Declaration};
use crate::types;
use quote::{ToTokens, quote};
use syn::Expr;

impl<'a> Translator<'a> {
    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>) -> Node<'a> {
        let name =
            self.hints.array_names.remove(&Key::of(declaration.expr)).unwrap_or_else(|| spelling(declaration.module));
        match declaration.kind {
            ArrayKind::Local | ArrayKind::Shared => self.fixed_array(declaration, name),
            ArrayKind::Dynamic { rank } => self.dynamic_array(declaration, name, rank),
        }
    }

    fn array_facts(&self, declaration: &Declaration<'a>, has_rows: bool) -> Facts<'a> {
        let plain =
            declaration.element.is_some_and(|element| types::is_plain(element, &self.signature.numeric_generics));
        let takes_index_list = has_rows && plain && declaration.element.and_then(types::as_ident).is_some();
        Facts { takes_index_list, ..Facts::run_time(Origin::Expr(declaration.expr), plain).reaching(Reach::VIEW) }
    }

    fn fixed_array(&mut self, declaration: &Declaration<'a>, name: String) -> Node<'a> {
        let (expr, shape) = (declaration.expr, &declaration.call.args[0]);
        let is_shared = declaration.kind == ArrayKind::Shared;
        self.summary.has_static_shared |= is_shared;
        let size = self.index(shape);
        let (private, number) = (self.root.private(), self.holes.count() as u32);
        let instance = if is_shared { hidden("instance", 0).into_token_stream() } else { quote!(0) };
        let site = quote!(unsafe { #private::ArraySite::new(#instance, #number, #name) });
        self.edits.add(expr, Edit::Declare { shape: None, at: ends(shape), site });
        if let Constness::RunTime(origin) = &size.facts.constness {
            return self.refuse_at(
                expr,
                shape,
                refusals::run_time_size(declaration, shape, origin, self.signature.role),
            );
        }
        self.sizes.note_size(&size.facts.constness);
        let has_const_item =
            is_shared && self.sizes.check_shared_limit(declaration.element, shape, &size.facts, &mut self.holes);
        self.holes.check_size(&size.facts.constness, has_const_item);
        let (at, ty) = (at(ends(shape).0), self.type_hole(expr, Edit::Probe));
        let facts = self.array_facts(declaration, matches!(bare(shape), Expr::Array(_)));
        let facts = Facts { length: Length::OfValue(Vec::new()), ..facts };
        Node { syntax: syntax::Expr::Fixed { at, is_shared, name, ty, shape: size.syntax.into() }, facts }
    }

    fn dynamic_array(&mut self, declaration: &Declaration<'a>, name: String, rank: usize) -> Node<'a> {
        let (expr, number) = (declaration.expr, self.dynamic.len());
        self.summary.dynamic_ranks.push(rank);
        let (private, index) = (self.root.private(), number as u32);
        let shape = if rank == 1 { quote!(0usize) } else { quote!([0usize; 2]) };
        let site = quote!(unsafe { #private::ArraySite::new(0, #index, #name) });
        self.edits.add(expr, Edit::Declare { shape: Some(shape), at: ends(expr), site });
        let ty = self.type_hole(expr, Edit::Probe);
        self.dynamic.push(syntax::DynamicArray { name, ty });
        Node { syntax: syntax::Expr::Dynamic(number), facts: self.array_facts(declaration, rank == 2) }
    }
}
