//! Code for a block of several threads, free of races and of divergence by construction.
//!
//! In *joint* code, all threads take the same path. Its conditions come from `dice`, random bits that all threads
//! share. It declares and moves the shared arrays, called *tiles*, and contains every barrier and collective. All other
//! code is *private*: it is generated as for a single thread, it may read tiles, and it never jumps out into joint
//! code. A tile is written only between two barriers, either by one thread for each element, or by atomics whose order
//! does not matter.

use super::Context::Open;
use super::Generator;
use super::patterns::Mode;
use super::places::Place;
use super::scope::{Access, Exit, Variable};
use super::types::{Ty, U32, USIZE};

impl Generator {
    pub(super) fn joint_statement(&mut self, nests: bool, depth: usize) -> String {
        self.any(if nests { 18 } else { 8 }, |this, form| match form {
            0..=2 => Some(this.collective(depth)),
            3..=5 => this.write_tile(depth),
            6 => {
                let ty = this.variable_type(1);
                Some(this.declaration_of(&ty, depth))
            }
            7 if this.random.one_in(2) => this.assignment(&Ty::has_tile, depth),
            7 => this.call_statement(0),
            8 | 9 => Some(this.private(None, |this| this.body(depth + 1))),
            10..=12 => this.control(depth),
            13 => Some(this.short_loop(|this| this.body(depth))),
            _ => this.owner_statement(depth),
        })
    }

    /// A small number or a `bool` that is the same in all threads.
    pub(super) fn uniform(&mut self, ty: &Ty) -> String {
        let known = self.some_variable(Access::Read, |it| it.is_joint && it.is_own && matches!(it.ty, Ty::Int(_)));
        let turn = known.map_or(String::new(), |root| format!(" + ({} as u32 & 7)", self.variables[root].name));
        let bits = format!("dice >> ({}{turn})", self.random.below(50));
        if *ty == Ty::Bool { format!("({bits} & 1 == 0)") } else { format!("(({bits} & 3) as {ty})") }
    }

    /// A labelled block of private code. `value` is the block's type, unless it gives nothing.
    fn private(&mut self, value: Option<&Ty>, write: impl FnOnce(&mut Self) -> String) -> String {
        let label = self.fresh("'own");
        let restrict = |_, variable: &mut Variable| {
            variable.borrow(if variable.is_joint { Access::Read } else { Access::Write });
        };
        let exit = Exit { keyword: format!("break {label}"), value: value.cloned() };
        self.is_joint = false;
        let text = self.leaving_by(exit, |this| this.with_rules(restrict, |this| this.scoped(write)));
        self.is_joint = true;
        format!("{label}: {{ {text} }}")
    }

    pub(super) fn private_value(&mut self, ty: &Ty, depth: usize) -> String {
        let value = self.private(Some(ty), |this| match ty {
            Ty::Int(_) if this.random.one_in(2) => {
                format!("{} + thread::idx().x as {ty}", this.expr(ty, Open, depth + 1))
            }
            _ => this.expr(ty, Open, depth + 1),
        });
        format!("({value})")
    }

    /// Declares a private variable with the result of a collective: a reduction, a scan, a vote or a shuffle.
    fn collective(&mut self, depth: usize) -> String {
        let (int, reduction) = (self.int_type(), self.random.word_of("sum sum min max"));
        let (takes, gives, call) = match self.random.below(18) {
            0..=2 => (int.clone(), int, format!("block::{reduction}($)")),
            3 => (Ty::Bool, USIZE, "block::sync_count($)".into()),
            4 => (
                Ty::Bool,
                Ty::Bool,
                format!("{}($)", self.random.word_of("block::sync_all block::sync_any warp::all warp::any")),
            ),
            5 => (Ty::Bool, U32, "warp::ballot($)".into()),
            6 | 7 => (int.clone(), int, format!("warp::{reduction}($)")),
            8 => (int.clone(), int, self.among_some_lanes(&format!("warp::masked(mask).{reduction}(value)"))),
            9 => (int.clone(), int, format!("warp::shuffle($, {} % 32)", self.private_value(&USIZE, 0))),
            10..=12 => (int.clone(), int.clone(), self.shuffle(&int)),
            13..=16 => {
                let group = self.random.word_of("block:: warp::");
                (int.clone(), int.clone(), self.scan(group, "$", &int))
            }
            _ => {
                let call = self.scan("warp::masked(mask).", "value", &int);
                (int.clone(), int, self.among_some_lanes(&call))
            }
        };
        let mut value = call.replace('$', &self.private_value(&takes, depth));
        if let (Ty::Int(_), true) = (&gives, self.random.one_in(2)) {
            value = format!("{} - {value}", self.private_value(&gives, depth));
        }
        self.is_joint = false;
        let pattern = self.pattern(&gives, Mode::Value, false);
        self.is_joint = true;
        format!("let {pattern} = {value};")
    }

    /// Makes `call`, which reads `mask` and `value`, in the lanes of a random mask.
    fn among_some_lanes(&mut self, call: &str) -> String {
        let mask = format!("(dice >> {}) as u32", self.random.below(32));
        format!(
            "({{ let (mask, value) = ({mask}, $); if mask >> warp::lane() & 1 == 1 {{ {call} }} else {{ value }} }})"
        )
    }

    /// A shuffle of an `int`, alone or in a tuple with one of another size.
    fn shuffle(&mut self, int: &Ty) -> String {
        let (kind, lanes) = (self.random.word_of("up down xor"), self.random.pick(&[1, 1, 2, 3, 16, 31]));
        if !self.random.one_in(3) {
            return format!("warp::shuffle_{kind}($, {lanes})");
        }
        let other = self.int_type();
        let other = self.private_value(&other, 0);
        format!("({{ let pair = warp::shuffle_{kind}(({other}, $), {lanes}); pair.1 - pair.0 as {int} }})")
    }

    /// A reduction or a scan of `value`, an `int`, by an associative closure. Most of the closures do not commute.
    fn scan(&mut self, group: &str, value: &str, int: &Ty) -> String {
        let (value, identity, op, part) = match self.random.below(4) {
            0 => (value.to_owned(), "0".to_owned(), "if b == 0 { a } else { b }".to_owned(), ""),
            1 => (value.into(), format!("0 - dice as {int}"), format!("a + b + dice as {int}"), ""),
            // Each pair is an affine function, and `op` composes two of them.
            _ => {
                let factor = format!("thread::idx().x as {int} * 2 + 3");
                (format!("[{factor}, {value}]"), "[1, 0]".into(), "[a[0] * b[0], a[1] * b[0] + b[1]]".into(), "[1]")
            }
        };
        match self.random.word_of("reduce scan exclusive_scan") {
            "exclusive_scan" => format!("{group}exclusive_scan({value}, {identity}, |a, b| {op}){part}"),
            name => format!("{group}{name}({value}, |a, b| {op}){part}"),
        }
    }

    fn write_tile(&mut self, depth: usize) -> Option<String> {
        let Place { text, ty: Ty::Owned(tile), root } =
            self.place(Access::Write, 0, &|ty| matches!(ty, Ty::Owned(it) if it.is_tile))?
        else {
            return None;
        };
        let (cells, at, element) = (self.fresh("cells"), self.fresh("at"), &*tile.element);
        let writes = self.borrowing(root, Access::None, |this| match this.random.below(5) {
            0 => {
                let [position, value] = [&USIZE, element].map(|ty| this.private_value(ty, depth));
                let atomic = this.random.word_of("add add sub min max and or xor");
                format!("let {at} = {position} % {cells}.len(); {cells}.atomic_{atomic}({at}, {value});")
            }
            // Only `warp::sync` orders the accesses of this form.
            1 => format!(
                "let {at} = thread::idx().x; let value = {}; if {at} < {cells}.len() {{ {cells}[{at}] = value; }} warp::sync(); \
                 let value = if ({at} ^ 1) < {cells}.len() {{ {cells}[{at} ^ 1] }} else {{ value }}; warp::sync(); \
                 if {at} < {cells}.len() {{ {cells}[{at}] -= value / 2; }}",
                this.private_value(element, depth)
            ),
            form => {
                let size = 1 + this.random.below(3);
                let (own, name) = (format!("{at} * {size}"), this.fresh("mine"));
                let (place, ty) = match form {
                    2 => (format!("{cells}[{own}..{own} + {size}]"), element.slice()),
                    3 => (format!("{cells}[last - {own}]"), element.clone()),
                    _ => (format!("{cells}[{own}]"), element.clone()),
                };
                let body = this.private(None, |this| {
                    this.declare(Variable::behind_reference(&name, ty, Access::Write));
                    this.body_about(this.variables.len() - 1, depth + 1)
                });
                format!(
                    "let last = {cells}.len() - 1; for {at} in (thread::idx().x..(last + 1) / {size}).step_by(block::dim().x) \
                     {{ let {name} = &mut {place}; {body} }}"
                )
            }
        });
        let [before, after] = [(); 2].map(|()| if self.random.one_in(40) { "grid" } else { "block" });
        Some(format!("{{ {before}::sync(); let {cells} = {}; {writes} {after}::sync(); }}", tile.elements(&text)))
    }
}
