//! Loops, blocks and the jumps that leave them.

use super::Emitter;
use super::progress::may_spin;
use super::tidy::{is_empty, only};
use crate::compile::ir::{BinaryOp, Expr, For, Jump, Label, Scalar, Stmt, Unroll};
use BinaryOp::*;

impl Emitter<'_> {
    pub(super) fn counted_loop(&mut self, counted: &For) {
        let scope = self.names.scope();
        let header = self.header(counted);
        match counted.unroll {
            Unroll::Freely => self.line(&format!("for ({header}) {{")),
            Unroll::Times(times) => self.unrolled(&format!("#pragma unroll {times}"), &header),
            Unroll::Never => self.unrolled("#pragma unroll 1", &header),
            Unroll::Fully => self.unrolled("#pragma unroll", &header),
        }
        self.loop_body(counted.label, &counted.body, false);
        self.names.leave(scope);
    }

    /// Prints a `for` with its pragma. Nothing may come between the two, not even a `#line`.
    fn unrolled(&mut self, pragma: &str, header: &str) {
        self.punctuation(pragma);
        self.punctuation(&format!("for ({header}) {{"));
    }

    fn header(&mut self, counted @ For { test, limit, step, .. }: &For) -> String {
        let first = self.count(&counted.first).text;
        let start = format!("{} = {first}", self.declare(counted.counter));
        let counter = self.kernel.place(counted.counter);
        let (ty, counts_up) = (counter.scalar(), matches!(test, Lt | Le));
        let goes_on = self.expr(&counter.binary(*test, limit)).text;
        let next = |exact| counter.binary_with(if counts_up { Add } else { Sub }, &step.cast(ty), exact);
        if counted.exact || cannot_wrap(counted) {
            // NVRTC may widen a signed counter from one step before `first`. Where that step could overflow, the
            // counter advances with wrapping arithmetic.
            let next = next(!counted.starts_at_the_edge);
            return format!("{start}; {goes_on}; {}", self.assignment(&counter, &next));
        }

        // The distance to the limit always fits the unsigned type.
        let (low, high) = if counts_up { (&counter, limit) } else { (limit, &counter) };
        let wide = if step.scalar().size() > ty.size() { step.scalar() } else { ty }.unsigned();
        let distance = high.cast(ty.unsigned()).binary(Sub, &low.cast(ty.unsigned())).cast(wide);
        if matches!(test, Lt | Gt) {
            let next = distance
                .binary(Gt, &step.cast(wide))
                .select(&next(!ty.is_signed() || step.as_int().is_some_and(|step| step <= ty.range().1)), limit);
            return format!("{start}; {goes_on}; {}", self.assignment(&counter, &next));
        }
        let has_room =
            if step.as_int() == Some(1) { counter.binary(Ne, limit) } else { distance.binary(Ge, &step.cast(wide)) };
        let (more, has_room) = (self.names.local("more"), self.expr(&has_room).text);
        format!("{start}, {more} = {goes_on}; {more}; {more} = {has_room}, {}", self.assignment(&counter, &next(false)))
    }

    pub(super) fn open_loop(&mut self, label: Label, mut body: &[Stmt]) {
        let may_spin = may_spin(label, body, self.usage);
        let mut condition = Expr::bool(true);
        let first = body.iter().position(|stmt| !matches!(stmt, Stmt::Line(_))).unwrap_or(0);
        if let Some(Stmt::If { condition: test, then, otherwise }) = body.get(first) {
            let leaves = |list: &[Stmt]| only(list).and_then(Jump::of) == Some(Jump::Break(label));
            if leaves(then) && is_empty(otherwise) {
                self.statements(&body[..first], false);
                (condition, body) = (test.not(), &body[first + 1..]);
            }
        }
        let condition = self.expr(&condition).text;
        self.line(&format!("while ({condition}) {{"));
        self.loop_body(label, body, may_spin);
    }

    /// Prints what follows a loop's opening brace.
    fn loop_body(&mut self, label: Label, body: &[Stmt], may_spin: bool) {
        self.function.loops.push(label);
        self.nested(|emitter| {
            if may_spin {
                emitter.punctuation("asm volatile(\"\"); // Unlike C++, Rust lets a loop run for ever.");
            }
            if continues_from_inner_loop(body, label) {
                emitter.braces(body);
                emitter.land(Jump::Continue(label));
            } else {
                emitter.statements(body, false);
            }
        });
        self.function.loops.pop();
        self.punctuation("}");
        self.land(Jump::Break(label));
    }

    pub(super) fn block(&mut self, label: Label, body: &[Stmt]) {
        self.braces(body);
        self.land(Jump::Break(label));
    }

    /// Prints `body` in braces, since a `goto` may not pass a declaration that is still in scope at its label.
    fn braces(&mut self, body: &[Stmt]) {
        self.punctuation("{");
        self.nested(|emitter| emitter.statements(body, false));
        self.punctuation("}");
    }

    pub(super) fn jump(&mut self, jump: Jump) {
        let continues = matches!(jump, Jump::Continue(_));
        if self.function.loops.last().is_some_and(|&label| [Jump::Break(label), Jump::Continue(label)].contains(&jump))
        {
            return self.line(if continues { "continue;" } else { "break;" });
        }
        let fresh = || self.names.member(if continues { "next" } else { "done" }, &self.function.labels);
        let name = self.function.gotos.entry(jump).or_insert_with(fresh).clone();
        self.line(&format!("goto {name};"));
        self.function.labels.insert(name);
    }

    /// Prints the C label for `jump`, if it became a `goto`.
    fn land(&mut self, jump: Jump) {
        if let Some(name) = self.function.gotos.get(&jump) {
            self.punctuation(&format!("{name}:;"));
        }
    }
}

/// Whether the constants alone show that the counter stays within its type.
fn cannot_wrap(For { test, limit, step, .. }: &For) -> bool {
    let (least, greatest) = Scalar::range(limit.scalar());
    let Some(step) = step.as_int().filter(|step| *step <= greatest) else { return false };
    let overshoot = if matches!(test, Lt | Gt) { step - 1 } else { step };
    match test {
        Lt | Le => limit.as_int().unwrap_or(greatest) + overshoot <= greatest,
        _ => limit.as_int().unwrap_or(least) - overshoot >= least,
    }
}

fn continues_from_inner_loop(list: &[Stmt], label: Label) -> bool {
    list.iter().any(|stmt| match stmt {
        Stmt::For(For { body, .. }) | Stmt::Loop { body, .. } => Jump::Continue(label).occurs_in(body),
        _ => stmt.bodies().into_iter().any(|body| continues_from_inner_loop(body, label)),
    })
}
