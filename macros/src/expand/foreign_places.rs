//! Tells the simulator what the Rust body of a `#[device(cuda = "..")]` function does with its places.
//!
//! In such a body the simulator counts each reference to an element as an access to the whole element, unless told
//! more. So this pass need not find every access. The body can be any Rust, so the pass leaves alone whatever it could
//! break.

use crate::names::{Root, ends, is_capitalized};
use crate::parse::signature::{Passing, Signature};
use crate::parse::unfold::bare;
use proc_macro2::Ident;
use quote::quote_spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, UnOp};

pub fn track(block: &mut syn::Block, signature: &Signature, root: &Root) {
    let mut bindings = Bindings::default();
    bindings.visit_block(block);
    let slices = signature.parameters.iter().filter(|parameter| matches!(parameter.passing, Passing::Slice { .. }));
    let slices = slices.filter_map(|slice| slice.name()).filter(|name| !bindings.all.contains(name)).collect();
    Places { root, slices, mutable: bindings.mutable }.visit_block_mut(block);
}

/// The names of the variables that a body declares.
#[derive(Default)]
struct Bindings {
    all: Vec<Ident>,
    mutable: Vec<Ident>,
}

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.all.push(pattern.ident.clone());
        self.mutable.extend(pattern.mutability.map(|_| pattern.ident.clone()));
        syn::visit::visit_pat_ident(self, pattern);
    }
}

struct Places<'a> {
    root: &'a Root,
    /// The slice parameters that nothing shadows.
    slices: Vec<&'a Ident>,
    mutable: Vec<Ident>,
}

/// The place that `expr` is a field, an element or the referent of.
fn base_of(expr: &Expr) -> Option<&Expr> {
    match bare(expr) {
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: base, .. }) => Some(bare(base)),
        _ => None,
    }
}

/// `place`, and then each place that contains it: `a[i].x`, `a[i]`, `a`.
fn steps(place: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(bare(place)), |place| base_of(place))
}

fn root_name(place: &Expr) -> Option<&Ident> {
    if let Expr::Path(path) = steps(place).last()? { path.path.segments.last().map(|last| &last.ident) } else { None }
}

impl Places<'_> {
    /// Whether `place` is a part of an element of a slice parameter, as `s[i].x` is. Such a place holds no references.
    fn is_part_of_element(&self, place: &Expr) -> bool {
        let is_range = |step: &Expr| matches!(step, Expr::Index(index) if matches!(bare(&index.index), Expr::Range(_)));
        root_name(place).is_some_and(|name| self.slices.contains(&name))
            && steps(place).count() > 2
            && !steps(place).any(is_range)
    }

    /// Whether the assigned `place` may be behind a reference. Other places must not be borrowed: they may be packed,
    /// or in a union.
    fn may_be_lent(&self, place: &Expr) -> bool {
        let is_own =
            |name: &Ident| is_capitalized(name) || (self.mutable.contains(name) && !self.slices.contains(&name));
        let dereferences = steps(place).any(|step| matches!(step, Expr::Unary(_)));
        base_of(place).is_some() && (dereferences || !root_name(place).is_some_and(is_own))
    }

    fn wrap(&self, place: &mut Expr, access: &str) {
        let (first, last) = ends(&*place);
        let (root, mutability) = (self.root.at(first), (access != "read").then(|| quote_spanned!(first=> mut)));
        let (access, borrowed) = (Ident::new(access, first), quote_spanned!(first=> &#mutability #place));
        let borrowed = quote_spanned!(last=> (#borrowed));
        *place = Expr::Verbatim(quote_spanned!(first=> *#root::__private::#access #borrowed));
    }

    fn visit_target(&mut self, place: &mut Expr, access: &str) {
        if let Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) = place {
            return elems.iter_mut().for_each(|part| self.visit_target(part, access));
        }
        let may_be_lent = self.may_be_lent(place);
        self.visit_place(place);
        if may_be_lent {
            self.wrap(place, access);
        }
    }

    /// Visits a place that is copied or borrowed. If the place is a part of an element, only that part counts as
    /// accessed.
    fn visit_part(&mut self, place: &mut Expr, access: &str) {
        let is_part_of_element = self.is_part_of_element(place);
        self.visit_place(place);
        if is_part_of_element {
            self.wrap(place, access);
        }
    }

    /// Visits the indices and the root of a place, without counting the place as accessed.
    fn visit_place(&mut self, place: &mut Expr) {
        match place {
            Expr::Index(index) => {
                self.visit_place(&mut index.expr);
                self.visit_expr_mut(&mut index.index);
            }
            Expr::Field(syn::ExprField { base, .. })
            | Expr::Paren(syn::ExprParen { expr: base, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: base, .. }) => self.visit_place(base),
            _ => self.visit_expr_mut(place),
        }
    }
}

impl VisitMut for Places<'_> {
    fn visit_item_mut(&mut self, _item: &mut syn::Item) {}

    fn visit_type_mut(&mut self, _ty: &mut syn::Type) {}

    fn visit_expr_const_mut(&mut self, _block: &mut syn::ExprConst) {}

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let Some(init) = &mut local.init else { return };
        let pattern = if let syn::Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
        match pattern {
            syn::Pat::Ident(name) if name.by_ref.is_none() => self.visit_expr_mut(&mut init.expr),
            _ => self.visit_place(&mut init.expr),
        }
        init.diverge.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_update = |op| crate::operators::binary_name(op).is_some_and(|name| name.ends_with("Assign"));
        match expr {
            Expr::Assign(assign) => {
                self.visit_target(&mut assign.left, "write");
                self.visit_expr_mut(&mut assign.right);
            }
            Expr::Binary(binary) if is_update(&binary.op) => {
                self.visit_target(&mut binary.left, "update");
                self.visit_expr_mut(&mut binary.right);
            }
            Expr::Reference(syn::ExprReference { expr: place, mutability, .. }) => {
                self.visit_part(place, if mutability.is_some() { "write" } else { "read" });
            }
            Expr::RawAddr(syn::ExprRawAddr { expr: place, .. }) | Expr::Let(syn::ExprLet { expr: place, .. }) => {
                self.visit_place(place);
            }
            Expr::Match(choice) => {
                self.visit_place(&mut choice.expr);
                choice.arms.iter_mut().for_each(|arm| self.visit_arm_mut(arm));
            }
            Expr::MethodCall(call) => {
                self.visit_place(&mut call.receiver);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Field(_) | Expr::Index(_) => self.visit_part(expr, "read"),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
