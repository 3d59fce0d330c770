//! Patterns. Generating one also declares the variables that it binds.

use super::Generator;
use super::scope::{Access, Variable};
use super::style::Style;
use super::types::{Ty, U8};

/// How a pattern binds its variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Value,
    /// With `ref`, or sometimes by value if the type is `Copy`.
    Ref,
    /// As a `&`, which is the default behind a `&`.
    Shared,
    /// As a `&mut`, which is the default behind a `&mut`.
    Unique,
}

/// What all parts of one pattern have in common.
#[derive(Clone, Copy)]
struct Rules {
    may_fail: bool,
    /// The position in `Generator::variables` of the pattern's first variable.
    since: usize,
}

/// A pattern with a `$` for each of its parts.
struct Outline {
    text: String,
    /// The type of each part, and whether the part is the `..` of an array pattern.
    parts: Vec<(Ty, bool)>,
}

impl Outline {
    fn filled(self, mut part: impl FnMut(usize, &Ty, bool) -> String) -> String {
        let parts = self.parts.iter().enumerate();
        parts.fold(self.text, |text, (position, (ty, is_rest))| text.replacen('$', &part(position, ty, *is_rest), 1))
    }
}

/// The types that a pattern for `ty` can bind.
fn inner_types(ty: &Ty, may_fail: bool) -> Vec<Ty> {
    let parts = match ty {
        Ty::Option(payload) if may_fail => vec![Ty::clone(payload)],
        Ty::Array(element, _) => vec![Ty::clone(element)],
        Ty::Declared(it) if it.is_enum && may_fail => vec![it.payload.clone()],
        _ => ty.fields().into_iter().map(|(_, part)| part).collect(),
    };
    parts.iter().flat_map(|part| [vec![part.clone()], inner_types(part, may_fail)].concat()).collect()
}

impl Generator {
    /// A pattern that always matches unless it `may_fail`.
    pub(super) fn pattern(&mut self, ty: &Ty, mode: Mode, may_fail: bool) -> String {
        let rules = Rules { may_fail, since: self.variables.len() };
        if mode == Mode::Value { self.pattern_part(ty, mode, rules) } else { self.taken_apart(ty, mode, rules) }
    }

    fn pattern_part(&mut self, ty: &Ty, mode: Mode, rules: Rules) -> String {
        if self.random.one_in(if rules.may_fail { 5 } else { 2 }) {
            return self.binding_in(mode, ty, rules.since);
        }
        self.taken_apart(ty, mode, rules)
    }

    fn taken_apart(&mut self, ty: &Ty, mode: Mode, rules: Rules) -> String {
        if self.favours(Style::Borrows, 4) || (ty.has_array() && self.random.one_in(6)) {
            let mut targets = inner_types(ty, rules.may_fail);
            targets.retain(Ty::is_assignable);
            if let Some(target) = self.random.any_of(&targets) {
                let binding = self.chosen_binding(mode, &target, rules.since);
                return self.alternatives(ty, &target, &binding, rules.may_fail);
            }
        }
        match ty {
            Ty::Option(_) if rules.may_fail && self.random.one_in(5) => return "None".into(),
            Ty::Declared(it) if it.is_enum && rules.may_fail && self.random.one_in(6) => {
                return format!("{}::Neither", it.name);
            }
            Ty::Ref(_, referent) if referent.has_parts() && matches!(mode, Mode::Value | Mode::Ref) => {
                let (prefix, mode) = self.random.pick(&[("&", Mode::Ref), ("", Mode::Shared)]);
                return format!("{prefix}({})", self.taken_apart(referent, mode, rules));
            }
            Ty::Int(int) if rules.may_fail && self.random.one_in(5) => {
                let [a, b] = [(); 2].map(|()| self.random.integer(int.range().0, int.range().1));
                return format!("({} @ {}..={})", self.binding_in(mode, ty, rules.since), a.min(b), a.max(b));
            }
            _ => {}
        }
        let Some(outline) = self.outline(ty, rules.may_fail) else {
            let test = if rules.may_fail { self.test(ty) } else { None };
            return test.unwrap_or_else(|| self.binding_in(mode, ty, rules.since));
        };
        outline.filled(|_, part, is_rest| match is_rest {
            true if matches!(part, Ty::Array(_, 1..)) && !self.random.one_in(3) => {
                format!("{} @ ..", self.binding_in(mode, part, rules.since))
            }
            true => "..".into(),
            false if self.random.one_in(6) => "_".into(),
            false => self.pattern_part(part, mode, rules),
        })
    }

    fn outline(&mut self, ty: &Ty, may_fail: bool) -> Option<Outline> {
        let list = |count: usize| vec!["$"; count].join(", ");
        let (text, parts) = match ty {
            Ty::Tuple(parts) => (format!("({})", list(parts.len())), parts.clone()),
            Ty::Pair => ("Pair { value: $, tag: $ }".into(), ty.fields().into_iter().rev().map(|(_, ty)| ty).collect()),
            Ty::Option(payload) if may_fail => ("Some($)".into(), vec![Ty::clone(payload)]),
            Ty::Declared(it) if !it.is_enum => {
                (format!("{} {{ tag: $, payload: $ }}", it.name), vec![U8, it.payload.clone()])
            }
            Ty::Declared(it) if may_fail && self.random.one_in(2) => {
                (format!("{}::Left($)", it.name), vec![it.payload.clone()])
            }
            Ty::Declared(it) if may_fail => {
                (format!("{}::Right {{ payload: $, tag: $ }}", it.name), vec![it.payload.clone(), U8])
            }
            Ty::Array(element, len) => {
                let named = (1 + self.random.below(2)).min(*len);
                let mut parts = vec![(Ty::clone(element), false); named];
                if named < *len || self.random.one_in(4) {
                    parts.insert(self.random.below(named + 1), (element.array(len - named), true));
                }
                return Some(Outline { text: format!("[{}]", list(parts.len())), parts });
            }
            _ => return None,
        };
        Some(Outline { text, parts: parts.into_iter().map(|part| (part, false)).collect() })
    }

    /// An or-pattern for `ty`. Each alternative puts `binding` on some part of the type `target`.
    fn alternatives(&mut self, ty: &Ty, target: &Ty, binding: &str, may_fail: bool) -> String {
        let [first, second] = [(); 2].map(|()| self.leading_to(ty, target, binding, may_fail));
        format!("({first} | {second})")
    }

    fn leading_to(&mut self, ty: &Ty, target: &Ty, binding: &str, may_fail: bool) -> String {
        let Some(outline) = self.outline(ty, may_fail).filter(|_| ty != target) else { return binding.into() };
        let leads_there =
            |(part, is_rest): &(Ty, bool)| !is_rest && (part == target || inner_types(part, may_fail).contains(target));
        let ways: Vec<usize> = (0..outline.parts.len()).filter(|&way| leads_there(&outline.parts[way])).collect();
        let way = self.random.pick(&ways);
        outline.filled(|position, part, is_rest| match position == way {
            true if part != target && self.random.one_in(2) => self.alternatives(part, target, binding, may_fail),
            true => self.leading_to(part, target, binding, may_fail),
            false if is_rest => "..".into(),
            false => (may_fail && self.random.one_in(2)).then(|| self.test(part)).flatten().unwrap_or("_".into()),
        })
    }

    /// A pattern that binds nothing, and may fail.
    fn test(&mut self, ty: &Ty) -> Option<String> {
        Some(match ty {
            Ty::Bool => self.random.word_of("true false").into(),
            Ty::Kind => self.random.pick(&["Kind::Zero", "Kind::Far", "(Kind::One | Kind::Far)"]).into(),
            Ty::Option(_) => self.random.word_of("None Some(_) Some(_)").into(),
            Ty::Declared(it) if it.is_enum => {
                format!("{}::{}", it.name, self.random.pick(&["Neither", "Left(_)", "Right { .. }"]))
            }
            Ty::Int(int) => {
                let [a, b] = [(); 2].map(|()| self.random.integer(int.range().0, int.range().1));
                match self.random.below(5) {
                    0 => format!("{a}"),
                    1 => format!("({a} | {b})"),
                    2 => format!("({a}..)"),
                    3 => format!("(..={a} | {b}..)"),
                    _ if a == b => format!("(..={a})"),
                    _ => format!("({}..{})", a.min(b), a.max(b)),
                }
            }
            _ => return None,
        })
    }

    /// A pattern that binds a new variable by value.
    pub(super) fn binding(&mut self, ty: &Ty, since: usize) -> String {
        let (name, is_mutable) = (self.name(since), !self.random.one_in(if ty.is_plain() { 3 } else { 6 }));
        self.declare(Variable::new(&name, ty.clone(), if is_mutable { Access::Write } else { Access::Read }));
        if is_mutable { format!("mut {name}") } else { name }
    }

    fn binding_in(&mut self, mode: Mode, ty: &Ty, since: usize) -> String {
        if mode == Mode::Value || (mode == Mode::Ref && ty.is_copy() && self.random.one_in(3)) {
            return self.binding(ty, since);
        }
        let (name, access) = (self.name(since), if mode == Mode::Unique { Access::Write } else { Access::Read });
        self.declare(Variable::behind_reference(&name, ty.clone(), access));
        if mode == Mode::Ref { format!("ref {name}") } else { name }
    }

    /// A binding in an or-pattern, where the kernel chooses at run time which part it binds.
    fn chosen_binding(&mut self, mode: Mode, ty: &Ty, since: usize) -> String {
        if mode != Mode::Unique {
            return self.binding_in(mode, ty, since);
        }
        let name = self.name(since);
        self.declare(Variable::behind_choice(&name, ty.clone()));
        name
    }
}
