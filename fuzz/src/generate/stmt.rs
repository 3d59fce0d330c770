//! Statements, and those that hash variables.

use super::Context::{Fixes, Open};
use super::Generator;
use super::scope::{Access, Place, Target, Variable};
use super::types::{I32, Ty};

impl Generator {
    pub(super) fn statement(&mut self, depth: usize) -> String {
        let nests = self.spend(depth);
        let inner = depth.saturating_sub(1);
        self.any(if nests { 36 } else { 12 }, |this, form| match form {
            0..=5 => Some(this.declaration(depth)),
            6..=10 => this.assignment(&Ty::is_value, depth),
            11 => this.on_sequence(depth),
            12 | 13 => {
                let (condition, then) = (this.expr(&Ty::Bool, Open, depth), this.body(inner));
                let otherwise =
                    if this.random.one_in(2) { format!(" else {}", this.body(inner)) } else { String::new() };
                Some(format!("if {condition} {then}{otherwise}"))
            }
            14 => Some(this.match_on(inner, |this| this.body(inner))),
            15 | 35 => {
                let ty = this.value_type(1);
                let value = this.expr(&ty, Open, inner);
                let then = this.scoped(|this| {
                    let mut condition = format!("let {} = {value}", this.pattern(&ty, true));
                    if form == 35 {
                        condition += &format!(" && {}", this.expr(&Ty::Bool, Open, depth));
                    }
                    format!("if {condition} {}", this.body(inner))
                });
                Some(if this.random.one_in(2) { format!("{then} else {}", this.body(inner)) } else { then })
            }
            16 => {
                let ty = Ty::Option(Box::new(this.value_type(0)));
                let (value, leave) = (this.expr(&ty, Open, inner), this.jump(inner));
                Some(format!("let ({}) = {value} else {{ {leave}; }};", this.pattern(&ty, true)))
            }
            17..=19 if !this.targets.is_empty() || this.random.one_in(4) => {
                Some(format!("if {} {{ {}; }}", this.expr(&Ty::Bool, Open, inner), this.jump(inner)))
            }
            20..=25 => this.any_loop(inner),
            26 => Some(this.define_closure(inner)),
            27 | 30 | 31 => this.through_reference(inner),
            28 if this.random.one_in(6) => {
                Some(format!("assert!({}, \"it is false\");", this.expr(&Ty::Bool, Open, inner)))
            }
            32..=34 => this.guarded_access(inner),
            29 => this.on_sequence(depth),
            _ => None,
        })
    }

    /// A block of statements, which ends by hashing its variables.
    pub(super) fn body(&mut self, depth: usize) -> String {
        self.body_since(self.variables.len(), depth)
    }

    /// The same, where the variables from `since` on are hashed too.
    pub(super) fn body_since(&mut self, since: usize, depth: usize) -> String {
        self.scoped(|this| {
            let statements: Vec<_> = (0..1 + this.random.below(2)).map(|_| this.statement(depth)).collect();
            format!("{{ {} {} }}", statements.join(" "), this.observe_since(since))
        })
    }

    fn declaration(&mut self, depth: usize) -> String {
        let since = self.variables.len();
        match self.random.below(12) {
            // A literal whose type only a later statement tells.
            0 | 1 => {
                let (ty, name) = (self.number_type(), self.fresh("late"));
                let (literal, other) = (self.literal(&ty, Fixes), self.expr(&ty, Open, depth));
                self.variables.push(Variable::new(&name, ty.clone(), Access::Write));
                format!(
                    "let mut {name} = {literal}; {name} = {ty}::{}({name}, {other});",
                    self.random.word_of("min max")
                ) + &if matches!(ty, Ty::Float(_)) { format!(" {name} += 0.0;") } else { String::new() }
            }
            2 => {
                let (ty, name) = (self.value_type(1), self.fresh("later"));
                let (condition, first, second) =
                    (self.expr(&Ty::Bool, Open, depth), self.expr(&ty, Open, 1), self.expr(&ty, Fixes, 1));
                self.variables.push(Variable::new(&name, ty, Access::Read));
                format!("let {name}; if {condition} {{ {name} = {first}; }} else {{ {name} = {second}; }}")
            }
            3 if self.in_run => {
                let (element, name) = (self.number_type(), self.fresh("own"));
                self.variables.push(Variable::new(&name, Ty::Slice(Box::new(element.clone())), Access::Write));
                format!("let mut {name} = local::array::<{element}>(2 + {});", self.random.below(3))
            }
            4..=6 => {
                let ty = self.value_type(2);
                let value = self.expr(&ty, Fixes, depth);
                format!("let {}: {ty} = {value};", self.binding(&ty, since))
            }
            _ => {
                let ty = self.value_type(2);
                let value = self.expr(&ty, Open, depth);
                format!("let {} = {value};", self.pattern(&ty, false))
            }
        }
    }

    pub(super) fn assignment(&mut self, wanted: &dyn Fn(&Ty) -> bool, depth: usize) -> Option<String> {
        let Place { text, ty, root } = self.place(Access::Write, depth, wanted)?;
        let (operator, value) = match (&ty, self.random.below(8)) {
            (_, 0) => {
                let other = self.place(Access::Write, 0, &|other| *other == ty)?.text;
                return Some(format!("({text}, {other}) = ({other}, {});", self.expr(&ty, Fixes, depth)));
            }
            (Ty::Int(_), 1) => (self.random.word_of("/= %="), self.divisor(&ty, depth)),
            (Ty::Int(_), 2..=5) => (self.random.word_of("+= -= *= += ^= |= &="), self.operand(&ty, depth)),
            (Ty::Int(_), 6) => (self.random.word_of("<<= >>="), self.expr(&I32, Open, depth)),
            (Ty::Float(_), 1..=5) => (self.random.word_of("+= -= *= /="), self.operand(&ty, depth)),
            (Ty::Bool, 1..=4) => (self.random.word_of("^= |= &="), self.expr(&ty, Open, depth)),
            (Ty::Pair, 1..=4) => ("-=", self.borrowing(root, Access::None, |this| this.expr(&I32, Open, depth))),
            _ => ("=", self.expr(&ty, Fixes, depth)),
        };
        Some(format!("{text} {operator} {value};"))
    }

    /// An array, a slice or a part of either, with elements that are `wanted`.
    pub(super) fn sequence(&mut self, access: Access, depth: usize, wanted: &dyn Fn(&Ty) -> bool) -> Option<Place> {
        let mut place = self.place(access, depth, &|ty| ty.element().is_some_and(wanted))?;
        if self.random.one_in(3) {
            let len = if let Ty::Array(_, len) = place.ty { len.to_string() } else { "2".into() };
            let bound = self.borrowing(place.root, Access::None, |this| this.index(&len, depth));
            place.text += &match self.random.below(3) {
                0 => format!("[({bound})..]"),
                1 => format!("[..=({bound})]"),
                _ => format!("[({bound})..{len}]"),
            };
            place.ty = Ty::Slice(Box::new(place.ty.element()?.clone()));
        }
        Some(place)
    }

    fn on_sequence(&mut self, depth: usize) -> Option<String> {
        let Place { text, ty, root } = self.sequence(Access::Write, depth, &|_| true)?;
        let element = ty.element()?.clone();
        let call = self.borrowing(root, Access::None, |this| match this.random.below(4) {
            0 => format!("fill({})", this.expr(&element, Fixes, depth)),
            1 => "reverse()".into(),
            _ => format!("swap(0, {})", this.index("2", depth)),
        });
        if let (Ty::Array(..), true) = (&ty, self.random.one_in(3)) {
            let source = self.borrowing(root, Access::None, |this| this.expr(&ty, Open, depth));
            return Some(format!("{text}.copy_from_slice(&{source});"));
        }
        Some(format!("{text}.{call};"))
    }

    /// A `break`, a `continue` or a `return`.
    fn jump(&mut self, depth: usize) -> String {
        let position = self.random.below(self.targets.len().max(1));
        let may_be_bare = position + 1 == self.targets.len() && self.random.one_in(2);
        let (keyword, value) = match self.targets.get(position).cloned() {
            Some(Target::Loop { label, value }) => {
                let label = if may_be_bare { String::new() } else { label };
                if self.random.one_in(2) {
                    (format!("continue {label}"), None)
                } else {
                    (format!("break {label}"), value)
                }
            }
            Some(Target::Block { label, value }) => (format!("break {label}"), Some(value)),
            _ if self.returns.is_none() => return "return hash".into(),
            _ => ("return".into(), self.returns.clone()),
        };
        format!("{keyword} {}", value.map_or(String::new(), |ty| self.expr(&ty, Open, depth)))
    }

    /// Hashes the variables from `since` on.
    pub(super) fn observe_since(&mut self, since: usize) -> String {
        let mut positions = self.usable(Access::Read);
        positions.retain(|&position| self.in_run && position >= since);
        let observe = |position: usize| {
            let Variable { place, ty, .. } = self.variables[position].clone();
            self.observe(&place, &ty)
        };
        positions.into_iter().map(observe).collect()
    }

    fn observe(&mut self, place: &str, ty: &Ty) -> String {
        let mix = |word: String| format!("hash = hash * 31u64 + {word}; ");
        match ty {
            Ty::Float(_) => mix(format!("bits({place} as f64)")),
            Ty::Bool | Ty::Int(_) | Ty::Kind => mix(format!("{place} as u64")),
            Ty::Array(element, len) => (0..*len).map(|i| self.observe(&format!("{place}[{i}]"), element)).collect(),
            Ty::Slice(element) => {
                let name = self.fresh("e");
                format!("for &{name} in {place}.iter() {{ {}}} ", self.observe(&name, element))
            }
            Ty::Option(payload) => {
                let name = self.fresh("e");
                format!("if let Some({name}) = {place} {{ {}}} ", self.observe(&name, payload))
            }
            _ => ty.fields().iter().map(|(name, ty)| self.observe(&format!("{place}.{name}"), ty)).collect(),
        }
    }
}
