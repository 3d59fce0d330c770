//! The claims that let a load with a deferred check do without a guard.
//!
//! `ok ? x[i] : 0` is a branch to NVRTC, which then neither unrolls nor predicates the code round it as it would in CUDA
//! C. `x[ok ? i : 0]` has no branch. Only a thread that has faulted gets another value from it.

use super::{Claim, Surveyor};
use crate::compile::ir::{Expr, ExprKind, ParameterSource, Scalar, Type};
use crate::compile::prove::numeric::{LaunchNumber, Range};

impl Surveyor<'_> {
    /// If `expr` is a guarded load that can fall back on the first element, states that claim. Says whether it did, in
    /// which case nothing may be assumed of the value in a faulted thread.
    pub(super) fn claim_fallback(&mut self, expr: &Expr) -> bool {
        let ExprKind::Select { condition, then: place, otherwise } = expr.kind() else { return false };
        let is_guarded = self.is_passed_flag(condition) && otherwise.as_word() == Some(0) && !expr.is_pointer();
        let Some(index) = place.pointee().filter(|_| is_guarded).and_then(|it| self.length_parameter(it.operands()[0]))
        else {
            return false;
        };
        let has_empty_array = place.any(&mut |node| matches!(node.ty(), Type::Array(_, 0)));
        if has_empty_array || !self.states_claims {
            return false;
        }
        // The claim must hold for all loads of a slice or for none, wherever they stand, since equal loads are equal.
        let code = &mut self.knowledge.code;
        let len = code.input(LaunchNumber::Parameter { index, offset: 0, ty: Scalar::U64 });
        let (everywhere, not_empty) = (code.number(1), code.constant(Range::between(1, i64::MAX.into())));
        let id = code.claim(everywhere, len, not_empty);
        let fits_a_word = code.bounds(Scalar::U32);
        self.claims.require(Claim::word_index(self.statement, expr), code.claim(everywhere, len, fits_a_word));
        self.claims.require(Claim::falls_back(self.statement, expr), id);
        true
    }

    /// The position of the parameter that holds the length of the slice which starts at `pointer`.
    fn length_parameter(&self, pointer: &Expr) -> Option<usize> {
        let copies = std::iter::successors(pointer.as_var(), |var| self.flow.definition(*var)?.as_var());
        let (slice, parameters) = (copies.last()?, &self.kernel.parameters);
        let ParameterSource::Pointer(argument) = parameters.iter().find(|it| it.var == slice)?.source else {
            return None;
        };
        parameters.iter().position(|parameter| parameter.source == ParameterSource::Length(argument))
    }
}
