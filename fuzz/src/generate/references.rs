//! References and slices in variables, and indices behind guards, which the analysis may or may not prove.

use super::Context::{Fixes, Open};
use super::Generator;
use super::scope::{Access, Place, Variable};
use super::types::{Ty, USIZE};

impl Generator {
    /// Changes places through references, whose indices must be evaluated only once.
    pub(super) fn through_reference(&mut self, depth: usize) -> Option<String> {
        let is_slice = self.random.one_in(3);
        let Place { text, ty, root } = match is_slice {
            true => self.slice(depth, &|_| true)?,
            false => self.place(Access::Write, depth, &Ty::is_value)?,
        };
        let [name, second] = ["r", "r"].map(|stem| self.fresh(stem));
        self.borrowing(root, Access::None, |this| {
            let other = match ty.element() {
                Some(element) if is_slice => this.slice(0, &|other| other == element),
                _ => this.place(Access::Write, 0, &|other| *other == ty),
            };
            let lend = |head: String, lent: &[(&String, &Ty)], also: usize, this: &mut Self| {
                let body = this.borrowing(also, Access::None, |this| {
                    this.scoped(|this| {
                        this.variables.extend(
                            lent.iter().map(|&(name, ty)| Variable::behind_reference(name, ty.clone(), Access::Write)),
                        );
                        this.body(depth)
                    })
                });
                Some(format!("{{ {head} {body} }}"))
            };
            match (other, &ty, this.random.below(4)) {
                (Some(other), _, 0) if !is_slice => Some(format!("core::mem::swap(&mut {text}, &mut {});", other.text)),
                (Some(other), _, 0..=2) => {
                    let condition = this.expr(&Ty::Bool, Open, depth);
                    let head = format!("let {name} = if {condition} {{ &mut {text} }} else {{ &mut {} }};", other.text);
                    lend(head, &[(&name, &ty)], other.root, this)
                }
                (_, Ty::Tuple(parts), 0..=2) => lend(
                    format!("let ({name}, {second}) = &mut {text};"),
                    &[(&name, &parts[0]), (&second, &parts[1])],
                    root,
                    this,
                ),
                (_, Ty::Option(payload), 0..=2) => {
                    lend(format!("if let Some({name}) = &mut {text}"), &[(&name, payload)], root, this)
                }
                (_, Ty::Slice(element), 0) => {
                    let head = format!("if let Some({name}) = {text}.get_mut({} % 4)", this.expr(&USIZE, Open, depth));
                    lend(head, &[(&name, element)], root, this)
                }
                (_, Ty::Slice(_), 1) => lend(
                    format!("let ({name}, {second}) = {text}.split_at_mut(1);"),
                    &[(&name, &ty), (&second, &ty)],
                    root,
                    this,
                ),
                _ => lend(format!("let {name} = &mut {text};"), &[(&name, &ty)], root, this),
            }
        })
    }

    /// A sequence with a range after it, so that a reference to it is one to a slice.
    pub(super) fn slice(&mut self, depth: usize, wanted: &dyn Fn(&Ty) -> bool) -> Option<Place> {
        let Place { text, ty, root } = self.sequence(Access::Write, depth, wanted)?;
        Some(Place { text: format!("{text}[..]"), ty: Ty::Slice(Box::new(ty.element()?.clone())), root })
    }

    /// An access whose guard is right or nearly so. A proof that is wrong then shows as a fault that is missing.
    pub(super) fn guarded_access(&mut self, depth: usize) -> Option<String> {
        let Place { text, ty, root } = self.place(Access::Write, 0, &|ty| ty.element().is_some_and(Ty::is_number))?;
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
        let access = format!("{text}[{}] += {value};", spell(index));
        Some(spell(&form).replace("START", &start).replace("ACCESS", &access))
    }
}
