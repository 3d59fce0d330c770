//! The edits that tell the simulator which memory a body reads, and which sections a thread is in.
//!
//! A place can be moved from, borrowed or copied, and only rustc knows which. Where the macro cannot tell, the place
//! stays as written, and a *hook* looks at a second mention of the place just before.

use super::unreachable::Unreachable;
use crate::key::Key;
use crate::names::{Root, hidden};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::{Expr, Pat, Stmt};

/// An expression that tells the simulator of a place, around a reference to that place.
#[derive(Clone)]
pub struct Hook {
    pub before: TokenStream,
    pub after: TokenStream,
    pub span: Span,
    /// Paths of fields, such as `.1.0`. If there are any, the hook gets a tuple of references to those fields, instead
    /// of a reference to the whole place.
    pub fields: Vec<TokenStream>,
}

impl Hook {
    pub fn on(&self, place: impl ToTokens) -> TokenStream {
        let Self { before, after, span, fields } = self;
        if fields.is_empty() {
            quote_spanned!(*span=> #before (&#place) #after)
        } else {
            quote_spanned!(*span=> #before (#(&#place #fields,)*) #after)
        }
    }
}

pub enum Watch {
    /// Reads a place that holds data.
    Read,
    /// Runs the hook on a value that may have to move, and gives that value.
    Use(Hook),
    /// Runs the hook on an operand that is only borrowed. The hook gives its reference back.
    LookAt(Hook),
    /// Passes the value through this function of the runtime.
    Through(&'static str),
    /// Wraps an iterator in one that tells the simulator where the items are read.
    Items,
    /// Runs the hook on a place. If the place starts at a variable, the hook goes before the enclosing `let`, or before
    /// the expression with the matching `AfterHook`.
    Hook(Hook),
    /// As `Hook`, for code that only asks rustc about the place's type.
    Unreachable {
        code: Unreachable,
        repeats_root: bool,
    },
    /// Runs the hook of the place with this key before the edited call, comparison, `if`, `while`, or `let` in a chain.
    AfterHook(Key),
    /// As `AfterHook`, on an index, for the hook of the indexed place. If the index is hoisted, the hook stays behind.
    AfterHookOfBase(Key),
    /// Runs a hook on the subject of a `match`, before each arm that has one.
    Arms(Vec<Option<Hook>>),
    /// Runs a hook on the item of a `for`, or on each parameter of a closure that has one.
    Bindings(Vec<Option<Hook>>),
    Section(u64, Extent),
}

/// Which part of an expression is a section.
#[derive(Clone, Copy)]
pub enum Extent {
    Whole,
    /// All of a call, whose temporaries must outlive the section.
    Call,
    /// Each arm of a `match` or an `if let`, since the subject's temporaries must outlive the section.
    Arms,
    /// The body of a loop or a closure.
    Body,
}

pub struct Watcher<'a> {
    root: &'a Root,
    /// The hooks that wait for their `AfterHook`.
    waiting: HashMap<Key, TokenStream>,
    kept_indices: usize,
    /// `let`s that go before the body.
    pub prologue: TokenStream,
}

fn verbatim(tokens: TokenStream) -> Expr {
    Expr::Verbatim(tokens)
}

/// `expr` as the tail of a block. Without parentheses, a `match` or an `if` at its start would be parsed as a
/// statement.
fn as_tail(expr: &Expr) -> TokenStream {
    let span = crate::names::ends(expr).0;
    if let Expr::Block(_) = expr { expr.to_token_stream() } else { quote_spanned!(span=> (#expr)) }
}

fn prepend(block: &mut syn::Block, statements: TokenStream) {
    *block = syn::Block {
        brace_token: block.brace_token,
        stmts: vec![Stmt::Expr(verbatim(quote!(#statements #block)), None)],
    };
}

/// Puts a rewritten `else` in braces with the user's span. With the macro's span, an `if let` would follow the macro's
/// edition.
pub fn enclose_else(branch: &mut syn::ExprIf) {
    if let Some((keyword, otherwise)) = &mut branch.else_branch
        && let Expr::Verbatim(_) = **otherwise
    {
        let stmts = vec![Stmt::Expr(std::mem::replace(otherwise, Expr::PLACEHOLDER), None)];
        let block = syn::Block { brace_token: syn::token::Brace(keyword.span), stmts };
        **otherwise = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block });
    }
}

/// Replaces `pattern` by a hidden name. Returns the statements that run `hook` on that name and then bind the original
/// pattern.
pub fn bind_after_hook(pattern: &mut Pat, attributes: &[syn::Attribute], hook: &Hook, position: usize) -> TokenStream {
    let name = hidden("bound", position);
    let pattern = if let Pat::Type(typed) = pattern { &mut *typed.pat } else { pattern };
    let (hook, written) = (hook.on(&name), std::mem::replace(pattern, Pat::Verbatim(quote!(#name))));
    quote!(#hook; #(#attributes)* let (#written) = #name;)
}

impl<'a> Watcher<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, waiting: HashMap::new(), kept_indices: 0, prologue: TokenStream::new() }
    }

    /// Takes the hook that has to run before the place `key`. `None` if it has no hook, or the hook was put inside it.
    pub fn hook_before(&mut self, key: Key) -> Option<TokenStream> {
        self.waiting.remove(&key)
    }

    pub fn apply(&mut self, watch: Watch, key: Key, mut expr: Expr, (first, last): (Span, Span)) -> Expr {
        let root = self.root.at(first);
        match watch {
            Watch::Read => {
                let place = quote_spanned!(first=> &#expr);
                let place = quote_spanned!(last=> (#place));
                verbatim(quote_spanned!(first=> *#root::__private::read #place))
            }
            Watch::Use(hook) => match self.run_hook(&mut expr, &hook) {
                Some(hook) => verbatim(quote_spanned!(first=> ({ _ = #hook; #expr }))),
                None => expr,
            },
            Watch::LookAt(hook) => {
                let reference = hook.on(quote_spanned!(last=> (#expr)));
                verbatim(quote_spanned!(first=> *#reference))
            }
            Watch::Through(function) => {
                let (function, value) = (Ident::new(function, first), quote_spanned!(last=> (#expr)));
                verbatim(quote_spanned!(first=> #root::__private::#function #value))
            }
            Watch::Items => {
                let into_items = quote_spanned!(last=> (#expr).into_items());
                verbatim(quote_spanned!(first=> #root::__private::Given #into_items))
            }
            Watch::Hook(hook) => {
                let before = self.run_hook(&mut expr, &hook);
                self.wait(key, before);
                expr
            }
            Watch::Unreachable { code, repeats_root } => {
                self.wait(key, code.mention(&mut expr, repeats_root));
                expr
            }
            Watch::AfterHook(place) | Watch::AfterHookOfBase(place) => match self.hook_before(place) {
                Some(hook) => after_hook(hook, expr, (first, last)),
                None => expr,
            },
            Watch::Arms(hooks) => before_arms(hooks, expr),
            Watch::Bindings(hooks) => before_bindings(&hooks, expr),
            Watch::Section(number, extent) => self.section(number, extent, expr, (first, last)),
        }
    }

    fn wait(&mut self, place: Key, hook: Option<TokenStream>) {
        let hooks = [self.waiting.remove(&place), hook].into_iter().flatten();
        self.waiting.extend(hooks.reduce(|first, second| quote!((#first, #second))).map(|hooks| (place, hooks)));
    }

    /// Makes `hook` run on `place`. If the place starts at a variable, returns code that the caller must put before the
    /// place. Otherwise the hook is put inside the place.
    fn run_hook(&mut self, place: &mut Expr, hook: &Hook) -> Option<TokenStream> {
        let temporary = hidden("temporary", 0);
        let (mention, root) = self.mention(place, &temporary);
        let hook = hook.on(mention);
        if let Expr::Path(_) = root {
            return Some(hook);
        }
        let (first, last) = crate::names::ends(&*root);
        let arms = quote_spanned!(last=> { #temporary => { _ = #hook; #temporary } });
        *root = verbatim(quote_spanned!(first=> (match (#root) #arms)));
        None
    }

    /// A copy of `place` for a hook, and the place's root. In the copy, `temporary` replaces a root that is no
    /// variable.
    fn mention<'e>(&mut self, place: &'e mut Expr, temporary: &Ident) -> (TokenStream, &'e mut Expr) {
        match place {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.mention(expr, temporary)
            }
            Expr::Field(syn::ExprField { base, dot_token, member, .. }) => {
                let (base, root) = self.mention(base, temporary);
                (quote!(#base #dot_token #member), root)
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(star), expr, .. }) => {
                let (reference, root) = self.mention(expr, temporary);
                (quote_spanned!(star.span=> (*#reference)), root)
            }
            Expr::Index(syn::ExprIndex { expr, bracket_token, index, .. }) => {
                let (base, root) = self.mention(expr, temporary);
                let index = self.mention_of_index(index);
                (quote_spanned!(bracket_token.span.join()=> #base[#index]), root)
            }
            Expr::Path(_) => (place.to_token_stream(), place),
            _ => (quote!(#temporary), place),
        }
    }

    /// A copy of `index` for a hook. The hook runs first, so an index that may have effects is evaluated in the copy,
    /// and the original place takes its value from a `KeptIndex`.
    fn mention_of_index(&mut self, index: &mut Expr) -> TokenStream {
        match index {
            // The index may be a range, which would move.
            Expr::Path(_) | Expr::Field(_) if is_repeatable(index) => {
                return quote!(::core::clone::Clone::clone(&#index));
            }
            _ if is_repeatable(index) => return index.to_token_stream(),
            _ => self.kept_indices += 1,
        }
        let (kept, private) = (hidden("index", self.kept_indices), self.root.private());
        self.prologue.extend(quote!(let #kept = &#private::KeptIndex::empty();));
        let written = std::mem::replace(index, verbatim(quote!(#kept.take())));
        quote!(#kept.keep(#written))
    }

    fn section(&self, number: u64, extent: Extent, mut expr: Expr, (first, last): (Span, Span)) -> Expr {
        let (private, guard) = (self.root.private(), hidden("section", 0));
        let enter = quote!(let #guard = #private::enter_section(#number););
        let inside = |inner: &Expr| {
            let (span, inner) = (crate::names::ends(inner).0, as_tail(inner));
            verbatim(quote_spanned!(span=> { #enter #inner }))
        };
        match (extent, &mut expr) {
            (Extent::Call, _) => {
                let (root, arguments) =
                    (self.root.at(first), quote_spanned!(last=> (#private::enter_section(#number), #expr)));
                return verbatim(quote_spanned!(first=> #root::__private::leave_section #arguments));
            }
            (Extent::Arms, Expr::Match(choice)) => {
                for arm in &mut choice.arms {
                    *arm.body = inside(&arm.body);
                    arm.comma.get_or_insert_default();
                }
            }
            (Extent::Arms, Expr::If(branch)) => {
                prepend(&mut branch.then_branch, enter.clone());
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| **otherwise = inside(otherwise));
                enclose_else(branch);
            }
            (Extent::Body, Expr::Closure(closure)) => *closure.body = inside(&closure.body),
            (
                Extent::Body,
                Expr::ForLoop(syn::ExprForLoop { body, .. })
                | Expr::While(syn::ExprWhile { body, .. })
                | Expr::Loop(syn::ExprLoop { body, .. }),
            ) => prepend(body, enter),
            (_, Expr::Binary(_)) => return verbatim(quote_spanned!(first=> ({ #enter (#expr) }))),
            _ => return verbatim(quote_spanned!(first=> { #enter #expr })),
        }
        expr
    }
}

/// Whether `index` can be evaluated twice with one result and no effect. A rewritten index may do anything.
fn is_repeatable(index: &Expr) -> bool {
    match index {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_repeatable(&field.base),
        Expr::Array(list) => list.elems.iter().all(is_repeatable),
        _ => false,
    }
}

fn after_hook(hook: TokenStream, expr: Expr, (first, last): (Span, Span)) -> Expr {
    verbatim(match expr {
        Expr::If(_) => quote!(if { _ = #hook; false } { loop {} } else #expr),
        Expr::While(syn::ExprWhile { attrs, label, cond, body, .. }) => {
            quote!(#(#attrs)* #label loop { _ = #hook; if #cond #body else { break } })
        }
        Expr::Let(_) => quote!({ _ = #hook; true } && #expr),
        // Unlike a block, a tuple keeps the call's temporaries alive.
        _ => {
            let (pair, second) = (quote_spanned!(first=> (_ = #hook, #expr)), syn::Index { index: 1, span: last });
            quote_spanned!(last=> #pair.#second)
        }
    })
}

/// Puts each hook in the guard of an added arm. The guard fails, so the hook runs just when the user's arm is tried.
fn before_arms(hooks: Vec<Option<Hook>>, mut expr: Expr) -> Expr {
    let (Expr::Match(choice), subject) = (&mut expr, hidden("subject", 0)) else { return expr };
    for (arm, hook) in std::mem::take(&mut choice.arms).into_iter().zip(hooks) {
        choice.arms.extend(hook.map(|hook| {
            let (pattern, hook) = if hook.fields.is_empty() {
                (quote!(ref #subject), hook.on(quote!(*#subject)))
            } else {
                (quote!(_), hook.on(&choice.expr))
            };
            syn::Arm {
                attrs: Vec::new(),
                pat: Pat::Verbatim(pattern),
                guard: Some((Default::default(), Box::new(verbatim(quote!({ #hook; false }))))),
                fat_arrow_token: Default::default(),
                body: Box::new(verbatim(quote!(loop {}))),
                comma: Some(Default::default()),
            }
        }));
        choice.arms.push(arm);
    }
    expr
}

fn before_bindings(hooks: &[Option<Hook>], mut expr: Expr) -> Expr {
    let bind = |(position, (pattern, hook)): (usize, (&mut Pat, &Option<Hook>))| {
        Some(bind_after_hook(pattern, &[], hook.as_ref()?, position))
    };
    match &mut expr {
        Expr::ForLoop(each) => {
            prepend(&mut each.body, [&mut *each.pat].into_iter().zip(hooks).enumerate().filter_map(bind).collect())
        }
        Expr::Closure(closure) => {
            let bindings: TokenStream = closure.inputs.iter_mut().zip(hooks).enumerate().filter_map(bind).collect();
            let body = as_tail(&closure.body);
            *closure.body = verbatim(quote!({ #bindings #body }));
        }
        _ => {}
    }
    expr
}
