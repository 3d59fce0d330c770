//! Declarations of local and shared arrays, and the size rule.

use super::facts::{Constness, Facts, Length, Origin};
use super::location::at;
use super::path::last_two;
use super::reach::Reach;
use super::{Node, Translator};
use crate::errors::snippet;
use crate::instrument::edit::{Edit, Key};
use crate::names::{ends, hidden, spelling};
use crate::parse::signature::Role;
use crate::parse::unfold::bare;
use crate::types;
use quote::{ToTokens, quote};
use syn::{Expr, Pat, Type};

struct Declaration<'a> {
    expr: &'a Expr,
    call: &'a syn::ExprCall,
    name: String,
    element: Option<&'a Type>,
}

impl<'a> Translator<'a> {
    /// Notes the name that `let pattern = value` gives to each call in it, since reports name arrays.
    pub(super) fn name_parts(&mut self, pattern: &Pat, value: &Expr) {
        match (pattern, bare(value)) {
            (Pat::Ident(name), call @ Expr::Call(_)) => {
                _ = self.part_names.insert(Key::of(call), spelling(&name.ident))
            }
            (Pat::Tuple(names), Expr::Tuple(parts)) if names.elems.len() == parts.elems.len() => {
                names.elems.iter().zip(&parts.elems).for_each(|(name, part)| self.name_parts(name, part));
            }
            _ => {}
        }
    }

    /// Translates `expr` if it declares an array. `pattern` is that of the `let` whose value it is.
    pub(super) fn declaration(&mut self, expr: &'a Expr, pattern: Option<&Pat>) -> Option<Node<'a>> {
        let expr = bare(expr);
        let Expr::Call(call) = expr else { return None };
        let Expr::Path(path) = bare(&call.func) else { return None };
        let (Some(module), Some(function)) = last_two(path) else { return None };
        let name = self.part_names.remove(&Key::of(expr)).unwrap_or_else(|| spelling(module));
        let declaration =
            Declaration { expr, call, name, element: types::first_type_argument(path.path.segments.last()?) };
        if let Some(error) = declaration.element.and_then(element_refusal) {
            return Some(self.refuse_with(expr, error));
        }
        Some(match (&*spelling(module), &*spelling(function)) {
            ("local", "array") => self.fixed_array(&declaration, false),
            ("shared", "array") => self.fixed_array(&declaration, true),
            ("shared", "dynamic") => self.dynamic_array(&declaration, 1, pattern.is_some()),
            ("shared", "dynamic_2d") => self.dynamic_array(&declaration, 2, pattern.is_some()),
            _ => return None,
        })
    }

    fn array_facts(&self, declaration: &Declaration<'a>, has_rows: bool) -> Facts<'a> {
        let plain = declaration.element.is_some_and(|element| types::is_plain(element, &self.numeric_generics));
        let takes_index_list = has_rows && plain && declaration.element.and_then(types::as_ident).is_some();
        Facts { takes_index_list, ..Facts::run_time(Origin::Expr(declaration.expr), plain).reaching(Reach::VIEW) }
    }

    fn fixed_array(&mut self, declaration: &Declaration<'a>, is_shared: bool) -> Node<'a> {
        let Declaration { expr, call, name, .. } = declaration;
        let (Some(shape), 1) = (call.args.first().filter(|shape| !is_misshapen(shape)), call.args.len()) else {
            return self.refuse(expr, "an array takes one shape: `len`, `[rows, cols]` or `[d0, d1, d2]`");
        };
        self.out.has_static_shared |= is_shared;
        let size = self.index(shape);
        let (private, number) = (self.root.private(), self.hole_count as u32);
        let instance = if is_shared { hidden("instance", 0).into_token_stream() } else { quote!(0) };
        let site = quote!(unsafe { #private::ArraySite::new(#instance, #number, #name) });
        self.edit(expr, Edit::Declare { shape: None, at: ends(shape), site });
        match &size.facts.constness {
            Constness::Constant { calls, arrays, .. } => {
                self.hindsight.const_calls.extend(calls);
                self.sizing_arrays.extend(arrays.iter().copied().map(std::ptr::from_ref));
            }
            Constness::RunTime(origin) => {
                let message = self.size_message(declaration, shape, origin, is_shared);
                return self.refuse_at(expr, shape, message);
            }
        }
        let has_const_item = is_shared && self.check_shared_limit(declaration.element, shape, &size.facts);
        self.check_size(&size.facts.constness, has_const_item);
        let (at, ty) = (at(ends(shape).0), self.type_hole(expr, Edit::Probe));
        let facts = self.array_facts(declaration, matches!(bare(shape), Expr::Array(_)));
        let facts = Facts { length: Length::OfValue(Vec::new()), ..facts };
        Node { syntax: syntax::Expr::Fixed { at, is_shared, name: name.clone(), ty, shape: size.syntax.into() }, facts }
    }

    fn size_message(&self, declaration: &Declaration, shape: &Expr, origin: &Origin, is_shared: bool) -> String {
        let kind = if is_shared { "shared" } else { "local" };
        let element = declaration.element.map_or("T".into(), snippet);
        let mut message = format!("the size of a {kind} array must be a constant, but {}", origin.explanation());
        let mut help = |help: String| message += &format!("\nhelp: {help}");
        if let Origin::Mutable(name) = origin.first_cause() {
            help(format!("if `{name}` never changes, remove its `mut`"));
        }
        if let Origin::Replaced(name) = origin.first_cause() {
            help(format!("give the size that `{name}` starts with a `let` of its own, and use that here too"));
            return message;
        }
        if let Origin::Call(_) = origin.first_cause() {
            help("write out its arithmetic here, or call it on the host and pass the result as #[specialize]".into());
            return message;
        }
        if matches!(origin.first_cause(), Origin::Expr(cause) if snippet(cause).contains("block::dim()")) {
            help("to fix the block's size, write `#[kernel(block = N)]`, and use that `const N` here".into());
            help("to choose it at the launch, write `#[kernel(block = n)]` and `#[specialize] n: usize`".into());
        }
        if is_shared {
            let is_flat = !matches!(bare(shape), Expr::Array(array) if array.elems.len() == 2);
            let (function, size) = if is_flat { ("dynamic", "len") } else { ("dynamic_2d", "[rows, cols]") };
            let place = if self.signature.role == Role::Kernel { "" } else { " in the kernel," };
            help(format!(
                "to size it at launch, use `shared::{function}::<{element}>()`{place} and `.dynamic_shared({size})`"
            ));
        }
        help(match origin.parameter_to_specialize() {
            (parameter, true) => format!("to compile one kernel for each value, write `#[specialize] {parameter}`"),
            (parameter, false) => {
                format!("to compile one kernel for each size, take it as a parameter: `#[specialize] {parameter}`")
            }
        });
        if !is_shared {
            help("if the size is known when the program is compiled, use a const generic: `<const N: usize>`".into());
        }
        message
    }

    fn dynamic_array(&mut self, declaration: &Declaration<'a>, rank: usize, is_in_let: bool) -> Node<'a> {
        let Declaration { expr, call, name, .. } = declaration;
        let number = self.dynamic.len();
        if self.signature.role != Role::Kernel {
            return self.refuse(
                expr,
                "only a kernel can declare a dynamic array, since its launch gives the length: \
                declare it there, and pass it to this function",
            );
        }
        self.out.dynamic_ranks.push(rank);
        if !is_in_let || self.scopes.items.len() != 1 {
            return self.refuse(
                expr,
                "a dynamic array is declared by a `let` directly in the kernel's body, so that each \
                has one `.dynamic_shared(..)` at the launch: move it there",
            );
        }
        if !call.args.is_empty() {
            return self.refuse_at(
                expr,
                &call.args,
                "a dynamic array takes no size here: give it at the launch, with `.dynamic_shared(..)`",
            );
        }
        let (private, index) = (self.root.private(), number as u32);
        let shape = if rank == 1 { quote!(0usize) } else { quote!([0usize; 2]) };
        self.edit(
            expr,
            Edit::Declare {
                shape: Some(shape),
                at: ends(expr),
                site: quote!(unsafe { #private::ArraySite::new(0, #index, #name) }),
            },
        );
        let ty = self.type_hole(expr, Edit::Probe);
        self.dynamic.push(syntax::DynamicArray { name: name.clone(), ty });
        Node { syntax: syntax::Expr::Dynamic(number), facts: self.array_facts(declaration, rank == 2) }
    }
}

fn is_misshapen(shape: &Expr) -> bool {
    match bare(shape) {
        Expr::Array(extents) => !matches!(extents.elems.len(), 2 | 3),
        other => matches!(other, Expr::Tuple(_) | Expr::Range(_)),
    }
}

fn element_refusal(element: &Type) -> Option<syn::Error> {
    let is_option = types::last_name(element).is_some_and(|name| name == "Option");
    if !is_option && !matches!(types::bare(element), Type::Tuple(_) | Type::Reference(_)) {
        return types::refusal(element);
    }
    let message = format!(
        "a local or shared array cannot hold a `{}`: use an array for each part, or a struct with #[derive(DeviceCopy)]",
        snippet(element)
    );
    Some(syn::Error::new_spanned(element, message))
}
