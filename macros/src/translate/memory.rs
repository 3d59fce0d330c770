//! Declarations of local and shared arrays.

use super::constness::{Constness, Origin};
use super::facts::{Facts, Length};
use super::location::at;
use super::reach::Reach;
use super::sizes::errors::Refused;
use super::{Node, Translator};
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
            ArrayKind::Shaped { is_shared, is_dynamic } => self.shaped_array(declaration, name, is_shared, is_dynamic),
            ArrayKind::Given { rank } => self.given_array(declaration, name, rank),
        }
    }

    fn array_facts(&self, declaration: &Declaration<'a>, has_rows: bool) -> Facts<'a> {
        let plain =
            declaration.element.is_some_and(|element| types::is_plain(element, &self.signature.numeric_generics));
        let takes_index_list = has_rows && plain && declaration.element.and_then(types::as_ident).is_some();
        Facts { takes_index_list, ..Facts::run_time(Origin::Expr(declaration.expr), plain).reaching(Reach::VIEW) }
    }

    fn shaped_array(
        &mut self,
        declaration: &Declaration<'a>,
        name: String,
        is_shared: bool,
        is_dynamic: bool,
    ) -> Node<'a> {
        let (expr, shape) = (declaration.expr, &declaration.call.args[0]);
        self.summary.declares_shared |= is_shared;
        let size = self.index(shape);
        let (private, number) = (self.root.private(), self.holes.count() as u32);
        let instance = if is_shared { hidden("instance", 0).into_token_stream() } else { quote!(0) };
        let site = quote!(unsafe { #private::ArraySite::new(#instance, #number, #name) });
        self.edits.add(expr, Edit::Declare { shape: None, at: ends(shape), site });
        let refused = Refused { declaration, shape, is_shared, role: self.signature.role };
        let checked =
            if is_dynamic { self.check_launch_size(&refused) } else { self.check_constant_size(&refused, &size.facts) };
        if let Err(message) = checked {
            return self.refuse_at(expr, shape, message);
        }
        let (at, ty) = (at(ends(shape).0), self.type_hole(expr, Edit::Probe));
        let facts = self.array_facts(declaration, matches!(bare(shape), Expr::Array(_)));
        let length = if is_dynamic { Length::Unknown } else { Length::OfValue(Vec::new()) };
        let declaration = syntax::Declaration { at, is_shared, is_dynamic, name, ty, shape: size.syntax.into() };
        Node { syntax: syntax::Expr::Declare(declaration), facts: Facts { length, ..facts } }
    }

    fn check_constant_size(&mut self, array: &Refused<'_, 'a>, size: &Facts<'a>) -> Result<(), String> {
        match &size.constness {
            Constness::Constant(constant) => self.sizes.note_size(constant),
            Constness::RunTime(origin) => {
                self.sizes.note_run_time_size(origin);
                let is_for_threads = self.sizes.grounds_of(array.shape, &self.variables).obstacle().is_some();
                return Err(array.no_constant(origin, is_for_threads));
            }
        }
        let element = array.declaration.element;
        let has_const_item =
            array.is_shared && self.sizes.check_shared_limit(element, array.shape, size, &mut self.holes);
        self.holes.check_size(&size.constness, has_const_item);
        Ok(())
    }

    fn check_launch_size(&mut self, array: &Refused<'_, 'a>) -> Result<(), String> {
        let grounds = self.sizes.grounds_of(array.shape, &self.variables);
        for constant in &grounds.constants {
            self.sizes.note_calls(constant);
            self.holes.check_launch_size(constant);
        }
        grounds.obstacle().map_or(Ok(()), |obstacle| Err(array.unknown_at_launch(&obstacle)))
    }

    fn given_array(&mut self, declaration: &Declaration<'a>, name: String, rank: usize) -> Node<'a> {
        let (expr, number) = (declaration.expr, self.dynamic.len());
        self.summary.given_ranks.push(rank);
        let (private, index) = (self.root.private(), number as u32);
        let shape = if rank == 1 { quote!(0usize) } else { quote!([0usize; #rank]) };
        let site = quote!(unsafe { #private::ArraySite::new(0, #index, #name) });
        self.edits.add(expr, Edit::Declare { shape: Some(shape), at: ends(expr), site });
        let ty = self.type_hole(expr, Edit::Probe);
        self.dynamic.push(syntax::DynamicArray { at: at(ends(expr).0), name, ty });
        Node { syntax: syntax::Expr::Dynamic(number), facts: self.array_facts(declaration, rank > 1) }
    }
}
