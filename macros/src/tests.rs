//! Whatever tokens they are given, the macros neither panic nor hang.

use crate::parse::limits::{MOST_BRACKETS, MOST_LINKS, MOST_TOKENS};
use crate::parse::recover;
use crate::{constant, derive, expand};
use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

type Macro = fn(TokenStream, TokenStream) -> TokenStream;

/// Valid items, which between them use most of the language.
const SAMPLES: [(Macro, &str, &str); 7] = [
    (
        expand::kernel,
        "block = (TILE, 8), fma",
        "pub fn blur<T: Float, const N: usize>(#[specialize] r: usize, #[constant] taps: &[T], out: &mut [T]) {
            const HALO: usize = 2;
            let side = 4 * HALO;
            let (mut tile, mut row) = (shared::array::<f32>([side, padded(N)]), local::array::<T>(2 * r + 1));
            let mut part = shared::dynamic_2d::<u8>();
            let Dim3 { x, y, .. } = thread::idx();
            #[unroll] for k in (0..row.len()).rev() { row[k] += taps[k] * T::from_usize(x); }
            tile[[y, x]] = -1.5e3 / (x as f32).max(TAPS[0]);
            block::sync();
            out[out.len() - 1] = total(&mut row[1..], r);
            assert_eq!(x, y, \"at {x} {:>w$} {}\", part[[0, 1]], \"text\", w = 3);
        }",
    ),
    (
        expand::device,
        "",
        "fn search<'a>(keys: &'a [u32], (low, high): (u32, u32), by: [f32; 4]) -> Option<usize> {
            let mut late; let view: &[u32] = &keys[..2]; let scale = move |v: u32| v << 1u8;
            'outer: loop { while let Some(&key) = view.get(0) { if key == !low { break 'outer; } else { continue; } } }
            let [first, .., last] = by else { return None };
            (late, _) = (match keys[0] { 0 | 1 => 1, n @ 2..=MAX if n > high => n, _ => unreachable!() }, [0; 3]);
            debug_assert!(matches!(late, 1 | 2) && cfg!(test));
            Some(keys.iter().map(|&k| scale(k) as usize).sum::<usize>() + keys.first()?.count_ones() + const { 1 })
        }",
    ),
    (
        expand::device,
        "",
        "impl<T: Scalar> Add<T> for &Pair<T> where T: Copy {
            type Output = Pair<T>;
            fn add(self, by: T) -> Self::Output { let mut p = Pair(self.0, by); p.1 *= f32::sqrt(2.0); Pair { 0: by, ..p } }
        }",
    ),
    (expand::device, "cuda = \"return x;\"", "unsafe fn raw(x: u32, s: &mut [u8]) -> u32 { x }"),
    (constant::expand, "crate = other::path", "pub static TAPS: [f32; 2] = [0.5; 2];"),
    (|_, item| derive::expand(item), "", "#[repr(C, align(8))] struct Pair<T>(T, pub [u8; 2]);"),
    (|_, item| derive::expand(item), "", "#[repr(u8)] enum Side { Left = 0, Right }"),
];

/// Tokens that the samples lack.
const STRANGERS: &str = "self Self r#type größe 'static 'a' b\"x\" c\"x\" 1u128 0xffff_ffff_ffff_ffff_ff 1e999 1_f32 1x \
    \"{\" \"{_}{0$}{r#a}{self}\" async dyn ref static struct macro_rules vec Vec Box shared dynamic len $ ~ ; () [] {}";

fn tokens(text: &str) -> TokenStream {
    text.parse().unwrap()
}

fn flattened(stream: TokenStream) -> Vec<TokenTree> {
    let with_inner = |token: TokenTree| {
        let inner = if let TokenTree::Group(group) = &token { flattened(group.stream()) } else { Vec::new() };
        [token].into_iter().chain(inner)
    };
    stream.into_iter().flat_map(with_inner).collect()
}

/// Changes the token at `position` in the order of [`flattened`].
fn mutate(stream: TokenStream, position: &mut isize, random: &mut Rng, pool: &[TokenTree]) -> TokenStream {
    let change = |token: TokenTree| {
        *position -= 1;
        if *position != -1 {
            let TokenTree::Group(group) = token else { return vec![token] };
            return vec![Group::new(group.delimiter(), mutate(group.stream(), position, random, pool)).into()];
        }
        // A token of the same kind often still parses, and so reaches more of the macro.
        let kin: Vec<_> =
            pool.iter().filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(&token)).collect();
        let (any, kin) = (pool[random.usize(..pool.len())].clone(), kin[random.usize(..kin.len())].clone());
        let delimiter =
            [Delimiter::Parenthesis, Delimiter::Brace, Delimiter::Bracket, Delimiter::None][random.usize(..4)];
        match random.usize(..8) {
            0 => vec![],
            1 => vec![token.clone(), token],
            2 => vec![any, token],
            3 => vec![Group::new(delimiter, token.into()).into()],
            _ => vec![kin],
        }
    };
    stream.into_iter().flat_map(change).collect()
}

#[test]
fn mutated_items_expand_without_a_panic() {
    let pool: Vec<_> =
        SAMPLES.iter().map(|sample| sample.2).chain([STRANGERS]).map(tokens).flat_map(flattened).collect();
    let (mut parsed, rounds) = (0, std::env::var("WARPSMITH_MUTATIONS").map_or(1000, |count| count.parse().unwrap()));
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed);
        let (expand, arguments, item) = SAMPLES[seed as usize % SAMPLES.len()];
        let mut parts = [tokens(arguments), tokens(item)];
        for _ in 0..=random.usize(..3) {
            let part = &mut parts[usize::from(random.usize(..10) > 0)];
            let mut position = random.usize(..flattened(part.clone()).len().max(1)) as isize;
            *part = mutate(part.clone(), &mut position, &mut random, &pool);
        }
        let [arguments, item] = parts;
        parsed += u64::from(syn::parse2::<syn::Item>(item.clone()).is_ok());
        let text = format!("seed {seed}: #[..({arguments})] {item}");
        let work = || (recover::without_broken_statements(item.clone()), expand(arguments, item));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_ok(), "{text}");
    }
    assert!(parsed > rounds / 8, "only {parsed} of the mutated items got past the parser");
}

#[test]
fn the_samples_are_valid() {
    for (expand, arguments, item) in SAMPLES {
        let output = expand(tokens(arguments), tokens(item));
        assert!(!output.to_string().contains("compile_error"), "{output}");
        syn::parse2::<syn::File>(output).unwrap();
    }
}

/// Expands a kernel on a stack as large as the one that rustc and rust-analyzer give a macro.
fn kernel_with(body: String) -> String {
    let work = move || expand::kernel(TokenStream::new(), tokens(&format!("fn deep(x: u32) {{ {body} }}"))).to_string();
    std::thread::Builder::new().stack_size(8 << 20).spawn(work).unwrap().join().unwrap()
}

/// What goes before and after an expression, and how many links that adds.
const CHAINS: [(&str, &str, usize); 12] = [
    ("", " + x", 1),
    ("", ".abs()", 2),
    ("", "[0]", 1),
    ("", " as u32", 1),
    ("", "?", 1),
    ("- ", "", 1),
    ("& ", "", 1),
    ("x = ", "", 1),
    ("return ", "", 1),
    ("|_, _| ", "", 2),
    ("if x { x } else { x } + ", "", 4),
    ("if x { x } else ", "", 2),
];

#[test]
fn chains_work_up_to_the_limit_and_are_refused_far_past_it() {
    for (before, after, links) in CHAINS {
        let chain =
            |count: usize| kernel_with(format!("let _ = {}{{ x }}{};", before.repeat(count), after.repeat(count)));
        assert!(!chain((MOST_LINKS - 10) / links).contains("compile_error"), "{before}x{after}");
        assert!(chain(20 * MOST_LINKS).contains("this chain has over"), "{before}x{after}");
    }
    let generics = format!("let _: {}u8{};", "A<u8, ".repeat(20 * MOST_LINKS), ">".repeat(20 * MOST_LINKS));
    assert!(kernel_with(generics).contains("this chain has over"));
}

#[test]
fn brackets_work_up_to_the_limit_and_are_refused_far_past_it() {
    for (open, close) in
        [("(", ")"), ("f(", ")"), ("if x { ", "}"), ("x[", "] += 1"), ("assert!(", ")"), ("matches!(", ", 1)")]
    {
        let nest = |depth: usize| kernel_with(format!("{}x{};", open.repeat(depth), close.repeat(depth)));
        assert!(!nest(MOST_BRACKETS - 1).contains("compile_error"), "{open}");
        assert!(nest(100 * MOST_BRACKETS).contains("brackets nest over"), "{open}");
    }
}

#[test]
fn long_flat_code_is_no_chain() {
    let count = 2 * MOST_LINKS;
    let table = format!("let _ = [{}];", "-1, x << 2, ".repeat(count));
    let arms = format!("match x {{ {} }}", "1 | 2 if x < 3 => {} ".repeat(count));
    assert!(!kernel_with(table + &arms + &"if x < 1 {} ".repeat(count)).contains("compile_error"));
}

#[test]
fn a_huge_item_is_refused() {
    assert!(kernel_with("x;".repeat(MOST_TOKENS / 2)).contains("tokens: split it"));
}

#[test]
fn only_the_broken_statement_is_set_aside() {
    let item = recover::without_broken_statements(tokens("fn f() { let a = 1; if a { g(1 2); h(); } a }"));
    let expected = format!("fn f() {{ let a = 1; if a {{ {}! {{ g(1 2); }} h(); }} a }}", recover::UNPARSED);
    assert_eq!(item.to_string(), tokens(&expected).to_string());
}
