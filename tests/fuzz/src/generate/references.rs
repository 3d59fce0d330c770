//! References and slices in variables, and indices behind guards, which the prover may or may not prove.

use super::Context::{Fixes, Open};
use super::Generator;
use super::places::Place;
use super::scope::{Access, Variable};
use super::types::{Ty, USIZE};

impl Generator {
    /// Changes places through references, whose indices must be evaluated only once.
    pub(super) fn through_reference(&mut self, depth: usize) -> Option<String> {
        let is_slice = self.random.one_in(3);
        let Place { text, ty, root } = match is_slice {
            true => self.sequence(Access::Write, depth, &|_| true)?.as_slice(),
            false => self.place(Access::Write, depth, &Ty::is_assignable)?,
        };
        let [name, second] = ["r", "r"].map(|stem| self.fresh(stem));
        let lent = |name: &str, ty: &Ty| Variable::behind_reference(name, ty.clone(), Access::Write);
        self.borrowing(root, Access::None, |this| {
            let other = match ty.element() {
                Some(element) if is_slice => {
                    this.sequence(Access::Write, 0, &|it| it == element).map(|it| it.as_slice())
                }
                _ => this.place(Access::Write, 0, &|other| *other == ty),
            };
            let (head, variables, also) = match (other, &ty, this.random.below(4)) {
                (Some(other), _, 0) if !is_slice => {
                    return Some(format!("core::mem::swap(&mut {text}, &mut {});", other.text));
                }
                (Some(other), _, 0..=2) => {
                    let condition = this.expr(&Ty::Bool, Open, depth);
                    let head = format!("let {name} = if {condition} {{ &mut {text} }} else {{ &mut {} }};", other.text);
                    (head, vec![Variable::behind_choice(&name, ty.clone())], other.root)
                }
                (_, Ty::Slice(element), 0) => {
                    let head = format!("if let Some({name}) = {text}.get_mut({} % 4)", this.expr(&USIZE, Open, depth));
                    (head, vec![lent(&name, element)], root)
                }
                (_, Ty::Slice(_), 1) => {
                    let head = format!("let ({name}, {second}) = {text}.split_at_mut(1);");
                    (head, vec![lent(&name, &ty), lent(&second, &ty)], root)
                }
                _ => (format!("let {name} = &mut {text};"), vec![lent(&name, &ty)], root),
            };
            let body = |this: &mut Self| {
                let since = this.variables.len();
                variables.into_iter().for_each(|variable| this.declare(variable));
                this.body_about(since, depth)
            };
            Some(format!("{{ {head} {} }}", this.borrowing(also, Access::None, |this| this.scoped(body))))
        })
    }

    /// An indexed write behind a bounds test that is correct or slightly off. If the prover wrongly drops the bounds
    /// check, the kernel misses a fault that plain Rust has.
    pub(super) fn guarded_access(&mut self, depth: usize) -> Option<String> {
        let is_row =
            |ty: &Ty| !matches!(ty, Ty::Owned(array) if array.is_grid()) && ty.element().is_some_and(Ty::is_number);
        let Place { text, ty, root } = self.place(Access::Write, 0, &is_row)?;
        let (i, len) = (self.fresh("i"), format!("{text}.len()"));
        let (start, value) = (
            self.expr(&USIZE, Open, depth),
            self.borrowing(root, Access::Read, |this| this.leaf(ty.element().unwrap_or(&ty), Fixes, 0)),
        );
        // `@` stands for the variable, and `#` for the length.
        let mut term = || {
            self.random.pick(&["@", "@", "@", "@ + 1", "@ - 1", "@ * 2", "@ / 2", "@ ^ 1", "# - 1 - @", "@.min(# - 1)"])
        };
        let (tested, other) = (term(), term());
        let index = if self.random.one_in(3) { other } else { tested };
        let (bound, less) =
            (self.random.pick(&["#", "#", "#.saturating_sub(1)", "2"]), self.random.word_of("< < < < <= !="));
        let form = match self.random.below(6) {
            0 => format!("{{ let @ = START; if ({tested}) {less} {bound} {{ ACCESS }} }}"),
            1 => format!(
                "{{ let mut @ = START % 8; if ({tested}) {less} {bound} {{ @ += (@ == 1) as usize; ACCESS }} }}"
            ),
            2 => format!("for @ in 0..{bound} {{ ACCESS }}"),
            3 => format!("for @ in (START % 3..={bound}).rev() {{ if ({tested}) {less} # {{ ACCESS }} }}"),
            4 => format!("{{ let mut @ = START % 4; while @ {less} {bound} && @ < 9 {{ ACCESS @ += 1; }} }}"),
            _ => format!("{{ let mut @ = {bound}; while @ > 0 {{ @ /= 2; ACCESS }} }}"),
        };
        let spell = |text: &str| text.replace('@', &i).replace('#', &len);
        let access = match ty {
            // In plain Rust, `IndexMut` borrows before the index is evaluated.
            Ty::Owned(_) => format!("let at = {}; {text}[at] += {value};", spell(index)),
            _ => format!("{text}[{}] += {value};", spell(index)),
        };
        Some(spell(&form).replace("START", &start).replace("ACCESS", &access))
    }
}
