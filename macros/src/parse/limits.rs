//! Refuses an item that is too large or too deep, before anything recurses over it.
//!
//! A chain such as `a + b + c` or `a.b().c()` is as deep a tree as it is long, so its links count too.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

pub const MOST_TOKENS: usize = 500_000;
pub const MOST_BRACKETS: usize = 100;
pub const MOST_LINKS: usize = 1000;

/// The keywords that can stand before or between expressions any number of times, with no bracket or operator.
const LINKING_WORDS: [&str; 11] =
    ["as", "become", "box", "break", "dyn", "for", "if", "impl", "match", "return", "while"];

pub fn check(item: &TokenStream) -> syn::Result<()> {
    deepest_chain(item.clone(), 0, &mut 0).map(drop)
}

/// Whether `previous` is a block that ends a statement or an arm, so that `next` starts a new one.
pub fn follows_a_statement(previous: &TokenTree, next: &TokenTree) -> bool {
    let starts_anew = match next {
        TokenTree::Ident(word) => word != "else" && word != "as" && word != "in",
        TokenTree::Punct(mark) => matches!(mark.as_char(), '#' | '\''),
        TokenTree::Group(group) => matches!(group.delimiter(), Delimiter::Brace | Delimiter::None),
        TokenTree::Literal(_) => true,
    };
    starts_anew && matches!(previous, TokenTree::Group(block) if block.delimiter() == Delimiter::Brace)
}

/// The tokens since the last separator.
#[derive(Default)]
struct Chain {
    links: usize,
    /// The links of the deepest chain inside this chain's brackets.
    inner: usize,
    /// While generics or a closure's parameters may be open, a comma does not end the chain.
    open_angles: usize,
    open_bar: bool,
}

fn deepest_chain(tokens: TokenStream, brackets: usize, count: &mut usize) -> syn::Result<usize> {
    let (mut deepest, mut chain, mut previous) = (0, Chain::default(), None::<TokenTree>);
    for token in tokens {
        *count += 1;
        if *count > MOST_TOKENS {
            return refuse(token.span(), format!("this item has over {MOST_TOKENS} tokens: split it into several"));
        }
        if previous.as_ref().is_some_and(|previous| follows_a_statement(previous, &token)) {
            chain = Chain::default();
        }
        match &token {
            TokenTree::Group(group) if brackets == MOST_BRACKETS => {
                let advice = "give the inner part a `let` or a #[device] function of its own";
                return refuse(group.span_open(), format!("brackets nest over {MOST_BRACKETS} deep here: {advice}"));
            }
            TokenTree::Group(group) => {
                chain.inner = chain.inner.max(deepest_chain(group.stream(), brackets + 1, count)?);
                chain.links += 1;
            }
            TokenTree::Punct(mark) => chain.punctuate(mark, previous.as_ref()),
            TokenTree::Ident(word) => chain.links += usize::from(LINKING_WORDS.contains(&word.to_string().as_str())),
            TokenTree::Literal(_) => {}
        }
        deepest = deepest.max(chain.links + chain.inner);
        if deepest > MOST_LINKS {
            let advice = "split it with `let`s, or use a loop or a `match`";
            return refuse(token.span(), format!("this chain has over {MOST_LINKS} operators and brackets: {advice}"));
        }
        previous = Some(token);
    }
    Ok(deepest)
}

impl Chain {
    fn punctuate(&mut self, mark: &proc_macro2::Punct, previous: Option<&TokenTree>) {
        let joined_to = match previous {
            Some(TokenTree::Punct(previous)) if previous.spacing() == Spacing::Joint => Some(previous.as_char()),
            _ => None,
        };
        match (joined_to, mark.as_char()) {
            (_, ';') | (Some('='), '>') => return *self = Self::default(),
            (_, ',') if self.open_angles == 0 && !self.open_bar => return *self = Self::default(),
            (_, ',') => return,
            (Some('<'), '<' | '=') | (_, '>') => self.open_angles = self.open_angles.saturating_sub(1),
            (_, '<') => self.open_angles += 1,
            (_, '|') => self.open_bar = !self.open_bar,
            _ => {}
        }
        self.links += 1;
    }
}

fn refuse<T>(span: Span, message: String) -> syn::Result<T> {
    Err(syn::Error::new(span, message))
}
