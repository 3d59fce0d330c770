//! Assertions, panics and prints.

use super::value::Value;
use super::{Flow, Lowering};
use crate::compile::input::Hole;
use crate::compile::ir::{self, BinaryOp, FAULT_WORDS, Location, Stmt};
use warpsmith_syntax::{HoleId, Report, Shown};

impl Lowering {
    pub(super) fn report(
        &mut self,
        at: Location,
        report: &'static Report,
        message: HoleId,
        shown: &'static [Shown],
    ) -> Flow<()> {
        let Hole::Message(message) = self.frame.hole(message) else { unreachable!("the macro asked for a message") };
        let (holds, subject, mut values) = match report {
            Report::Print => {
                let values = self.shown(shown)?;
                self.memory.builder.at = at;
                let site = self.memory.builder.site("`println!`".into(), values.len(), message.clone());
                self.memory.builder.emit(Stmt::Print { site, values });
                return Ok(());
            }
            Report::Panic => (ir::Expr::bool(false), "the panic", Vec::new()),
            Report::Holds(condition) => (self.condition(condition)?, "the assertion", Vec::new()),
            Report::Compare { equal, left, right, overload } => {
                let operands = Value::tuple(self.pair([&left.value, &right.value], None)?);
                let sides = [&**left, right];
                let operands = self.memory.freeze(&operands)?;
                let [left, right] = operands.parts() else { unreachable!("a pair was made") };
                self.memory.builder.at = at;
                self.check_needs_no_overload(left, *overload)?;
                let holds = self.comparison(
                    if *equal { BinaryOp::Eq } else { BinaryOp::Ne },
                    left.clone(),
                    right.clone(),
                    *overload,
                )?;
                (holds, "the assertion", self.words_shown(sides, operands.parts())?)
            }
        };
        if holds.as_bool() == Some(true) {
            return Ok(());
        }
        // The message's arguments are evaluated only on failure.
        let (on_failure, arguments) = self.nested(|this| this.shown(shown))?;
        self.memory.builder.at = at;
        let reaches_the_fault = arguments.is_some();
        values.extend(arguments.unwrap_or_default());
        if values.len() > FAULT_WORDS {
            return self.refuse(format!(
                "a fault's message can show {FAULT_WORDS} numbers, but this one shows {}",
                values.len()
            ));
        }
        if on_failure.is_empty() && reaches_the_fault {
            let next_site = ir::SiteId(self.memory.builder.kernel.sites.len());
            self.memory.declared.sized.assertions.extend(holds.as_bool().is_none().then_some(next_site));
            return self.memory.builder.require(holds, subject, values, message.clone());
        }
        self.when(holds.not(), |this| {
            this.memory.builder.splice(on_failure);
            this.memory.builder.require(ir::Expr::bool(!reaches_the_fault), subject, values, message.clone())
        })
    }

    fn shown(&mut self, shown: &'static [Shown]) -> Flow<Vec<ir::Expr>> {
        let values = self.in_order(shown.iter().map(|shown| &shown.value))?;
        self.words_shown(shown, &values)
    }

    /// The scalars that a message shows. The host reads them by their types, so a `None` that lacks its payload gets
    /// one of zeros.
    fn words_shown(
        &mut self,
        shown: impl IntoIterator<Item = &'static Shown>,
        values: &[Value],
    ) -> Flow<Vec<ir::Expr>> {
        let mut words = Vec::new();
        for (shown, value) in shown.into_iter().zip(values) {
            let holds_reference = |part: &Value| {
                part.device_type().is_some_and(|ty| !ty.module.is_empty())
                    && part.any(&|it| matches!(it, Value::Ref(_)))
            };
            if value.any(&holds_reference) {
                return self.refuse(
                    "on the GPU a message cannot show a struct or an enum that holds a reference: show its fields",
                );
            }
            let whole = match self.frame.declared_type(Some(shown.ty)).filter(|_| value.any(&Value::lacks_payload)) {
                Some(ty) => value.completed(&self.memory.zero(ty)?, "", &mut |_, payload| Flow::Ok(payload.clone()))?,
                None => value.clone(),
            };
            words.extend(self.memory.scalars(&whole)?);
        }
        Ok(words)
    }
}
