//! Patterns, and `match`.

use super::Context::Open;
use super::Generator;
use super::scope::{Access, Target, Variable};
use super::types::Ty;

impl Generator {
    /// A pattern, whose variables come into scope. It always matches unless it `may_fail`.
    pub(super) fn pattern(&mut self, ty: &Ty, may_fail: bool) -> String {
        self.pattern_part(ty, may_fail, self.variables.len())
    }

    fn pattern_part(&mut self, ty: &Ty, may_fail: bool, since: usize) -> String {
        let binds = self.random.one_in(if may_fail { 5 } else { 2 });
        let mut part =
            |ty: &Ty| if self.random.one_in(6) { "_".into() } else { self.pattern_part(ty, may_fail, since) };
        match ty {
            _ if binds => self.binding(ty, since),
            Ty::Tuple(parts) => format!("({})", parts.iter().map(part).collect::<Vec<_>>().join(", ")),
            Ty::Array(element, 2) => format!("[{}, {}]", part(element), part(element)),
            Ty::Array(element, _) => format!("[{}, .., {}]", part(element), part(element)),
            Ty::Pair => {
                let fields: Vec<_> =
                    ty.fields().iter().rev().map(|(name, ty)| format!("{name}: {}", part(ty))).collect();
                format!("Pair {{ {} }}", fields.join(", "))
            }
            _ if !may_fail => self.binding(ty, since),
            Ty::Option(payload) => {
                if self.random.one_in(5) {
                    "None".into()
                } else {
                    format!("Some({})", self.pattern_part(payload, true, since))
                }
            }
            Ty::Bool => self.random.word_of("true false").into(),
            Ty::Kind => self.random.pick(&["Kind::Zero", "Kind::Far", "(Kind::One | Kind::Far)"]).into(),
            Ty::Int(int) => {
                let [a, b] = [(); 2].map(|()| self.random.integer(int.range().0, int.range().1));
                match self.random.below(5) {
                    0 => format!("{a}"),
                    1 => format!("({a} | {b})"),
                    2 => format!("({a}..)"),
                    3 => format!("{} @ {}..={}", self.binding(ty, since), a.min(b), a.max(b)),
                    _ if a == b => format!("(..={a})"),
                    _ => format!("({}..{})", a.min(b), a.max(b)),
                }
            }
            _ => self.binding(ty, since),
        }
    }

    pub(super) fn binding(&mut self, ty: &Ty, since: usize) -> String {
        let (name, is_mutable) = (self.name(since), !self.random.one_in(3));
        self.variables.push(Variable::new(&name, ty.clone(), if is_mutable { Access::Write } else { Access::Read }));
        if is_mutable { format!("mut {name}") } else { name }
    }

    pub(super) fn match_on(&mut self, depth: usize, mut arm: impl FnMut(&mut Self) -> String) -> String {
        let ty = self.value_type(1);
        let mut text = format!("match {} {{ ", self.expr(&ty, Open, depth));
        for _ in 0..1 + self.random.below(2) {
            text += &self.scoped(|this| {
                let mut head = this.pattern(&ty, true);
                if this.random.one_in(3) {
                    let guard = |this: &mut Self| this.without_writes(|this| this.expr(&Ty::Bool, Open, depth));
                    head += &format!(" if {}", this.within(Target::Condition, guard));
                }
                format!("{head} => {}, ", arm(this))
            });
        }
        format!("{text}_ => {} }}", arm(self))
    }
}
