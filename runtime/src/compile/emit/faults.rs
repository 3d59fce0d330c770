//! Checks and prints: the statements that talk to the host, through the thread's `reporter`.

use super::Emitter;
use super::expr::{C, Rank};
use super::helpers::Helper;
use super::text::escaped;
use crate::compile::ir::{CheckStmt, Expr, FAULT_WORDS, Message, Scalar, Site, SiteId};

impl Emitter<'_> {
    /// The name of the thread's `Reporter`, which the current function then needs.
    pub(super) fn reporter(&mut self) -> &'static str {
        self.function.reports = true;
        self.helper(Helper::Reporter)
    }

    pub(super) fn check(&mut self, CheckStmt { site, holds, values, passed }: &CheckStmt) {
        let values = &values[..values.len().min(FAULT_WORDS)];
        let subject = escaped(&self.kernel.sites[site.0].subject);
        let comment = if subject.is_empty() { subject } else { format!(" // {subject}") };
        let site = &self.first_alike(*site);
        if let Some(passed) = *passed {
            let holds = self.expr(holds);
            let call = self.report(Helper::DeferCheck, Some(holds), *site, values);
            let declared = if self.usage.is_read(passed) { self.declare(passed) + " = " } else { String::new() };
            return self.line(&format!("{declared}{call};{comment}"));
        }
        let fail = self.report(Helper::FailNow, None, *site, values);
        if holds.as_bool() == Some(false) {
            return self.line(&format!("{fail};{comment}"));
        }
        let fails = self.expr(&holds.not()).text;
        self.line(&format!("if ({fails}) {fail};{comment}"));
    }

    /// The first site with the same location and message as `site`, so that the copies of a function have the same
    /// text.
    ///
    /// A formatted message can depend on generics, so its site is shared only if it is plain.
    fn first_alike(&mut self, site: SiteId) -> SiteId {
        let Site { at, message, is_plain, .. } = &self.kernel.sites[site.0];
        if !is_plain && !matches!(message, Message::Text(_)) {
            return site;
        }
        *self.sites.entry((*at, message.render(&[u64::MAX, u64::MAX - 1]))).or_insert(site)
    }

    pub(super) fn print(&mut self, site: SiteId, values: &[Expr]) {
        let call = self.report(Helper::PrintWords, None, site, values);
        self.line(&format!("{call};"));
    }

    pub(super) fn stop_if_faulted(&mut self) {
        self.helper(Helper::ReportFault);
        let reporter = self.reporter();
        self.line(&format!("stop_if_faulted({reporter});"));
    }

    pub(super) fn rejoin(&mut self) {
        let reporter = self.reporter();
        self.line(&format!("asm volatile(\"\" : \"+r\"({reporter}.site)); // The warp's threads meet here."));
    }

    pub(super) fn stop_if_another_faulted(&mut self) {
        let (helper, reporter) = (self.helper(Helper::StopIfAnotherFaulted), self.reporter());
        self.line(&format!("{helper}({reporter});"));
    }

    fn report(&mut self, helper: Helper, holds: Option<C>, site: SiteId, values: &[Expr]) -> String {
        let plain = |text: String| C::new(text, Rank::Postfix, None);
        let mut arguments = vec![plain(self.reporter().into())];
        arguments.extend(holds);
        arguments.push(plain((site.0 + 1).to_string()));
        arguments.extend(values.iter().map(|value| self.word(value)));
        C::call(self.helper(helper), arguments, None).text
    }

    /// An unsigned integer that holds the bits of a scalar.
    fn word(&mut self, value: &Expr) -> C {
        let ty = value.scalar();
        match ty {
            Scalar::F32 => C::call("__float_as_uint", [self.expr(value)], Scalar::U32),
            Scalar::F64 => C::call("__double_as_longlong", [self.expr(value)], Scalar::I64),
            _ if ty.is_float() => {
                C::new(self.expr(value).at_least(Rank::Postfix) + ".bits", Rank::Postfix, Scalar::U16)
            }
            _ if ty.is_signed() => self.expr(value).to(ty.unsigned()),
            _ => self.count(value),
        }
    }
}
