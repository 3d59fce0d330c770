//! Makes the checks of a loop, or of a run of plain statements, only clear a flag. A [`replay`] then finds the fault.

use super::long_loops::is_paced_by_memory;
use super::replay::{Replay, replay};
use super::{Placer, defers, ends_on_failure, needs_stop};
use crate::compile::ir::walk::{self, holds_any};
use crate::compile::ir::{BinaryOp, CheckStmt, Expr, Init, OptimizationKind, Scalar, Stmt, jumps_out};
use crate::compile::transform::unrolling::unroll_over_wide_rounds;
use std::slice;

/// NVRTC writes out a loop of at most this many rounds, whose checks then cost what they do in plain statements.
const FEW_ROUNDS: usize = 4;

impl Placer<'_> {
    /// If the loop `repeated` ends in good time and can be replayed, pushes it with a flag. Says whether it did.
    pub(super) fn flags_loop(&mut self, repeated: &Stmt, out: &mut Vec<Stmt>) -> bool {
        let ends_in_time = match repeated {
            Stmt::For(counted) if counted.constant_rounds().is_some_and(|rounds| rounds <= FEW_ROUNDS) => false,
            Stmt::For(counted) if self.flow.is_some() && is_paced_by_memory(counted) => true,
            _ => repeated.label().is_some_and(self.is_short),
        };
        ends_in_time && self.flags_short_loop(repeated, out)
    }

    pub(super) fn flags_short_loop(&mut self, repeated: &Stmt, out: &mut Vec<Stmt>) -> bool {
        let body = repeated.bodies()[0];
        let is_candidate = self.flow.is_some() && self.kernel.may_copy(body, 1) && holds_any(body, defers);
        is_candidate
            && !holds_any(body, |stmt| self.needs_attention(stmt))
            && !jumps_out(slice::from_ref(repeated))
            && self.flags(slice::from_ref(repeated), out)
    }

    /// How many statements at the start of `list` could share a flag.
    pub(super) fn run_length(&self, list: &[Stmt]) -> usize {
        let is_plain = |stmt: &&Stmt| {
            !stmt.any(&mut |inner| inner.is_loop() || self.needs_attention(inner)) && !jumps_out(slice::from_ref(stmt))
        };
        list.iter().take_while(is_plain).count()
    }

    /// If `run` has several checks and can be replayed, pushes it with a flag. Says whether it did.
    pub(super) fn flags_run(&mut self, run: &[Stmt], out: &mut Vec<Stmt>) -> bool {
        let mut checks = 0;
        walk::statements(run, &mut |stmt| checks += usize::from(defers(stmt)));
        checks > 1 && self.kernel.may_copy(run, 1) && self.flags(run, out)
    }

    /// Whether a thread that gets to `stmt` with a fault must first report it.
    fn needs_attention(&self, stmt: &Stmt) -> bool {
        needs_stop(stmt) || ends_on_failure(stmt) || (stmt.is_loop() && !stmt.label().is_some_and(self.is_short))
    }

    fn flags(&mut self, statements: &[Stmt], out: &mut Vec<Stmt>) -> bool {
        let Some(Replay { saves, again }) = self.flow.and_then(|flow| replay(self.kernel, flow, statements)) else {
            return false;
        };
        self.saved.extend(saves.iter().flat_map(Stmt::expressions).filter_map(Expr::as_var));
        self.stop(out);
        let (var, mut statements) = (self.kernel.add_local("passed_all", Scalar::Bool, true), statements.to_vec());
        let flag = self.kernel.place(var);
        out.extend(saves.into_iter().chain([Stmt::Let(var, Init::Value(Expr::bool(true)))]));
        if let [Stmt::For(counted)] = &mut statements[..] {
            out.extend(self.looking_ahead(counted));
            if self.is_small {
                unroll_over_wide_rounds(self.kernel, counted);
            }
        }
        self.flag_checks(&flag, &mut statements);
        out.extend(statements.into_iter().chain([Stmt::If {
            condition: flag.not(),
            then: again,
            otherwise: Vec::new(),
        }]));
        self.kernel.note(self.at, OptimizationKind::FlaggedChecks, "the checks from here on only clear a flag");
        true
    }

    fn flag_checks(&mut self, flag: &Expr, list: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(list) {
            if let Stmt::Check(CheckStmt { holds, passed: Some(passed), .. }) = stmt {
                let value = flag.binary(BinaryOp::BitAnd, &self.kernel.place(passed));
                list.extend([Stmt::Let(passed, Init::Value(holds)), Stmt::Assign { place: flag.clone(), value }]);
            } else if !self.protects(flag, &stmt, list) {
                stmt.bodies_mut().into_iter().for_each(|body| self.flag_checks(flag, body));
                list.push(stmt);
            }
        }
    }
}
