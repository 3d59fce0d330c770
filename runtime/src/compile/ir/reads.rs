//! What expressions and statements read and write.

use super::{BinaryOp, Expr, ExprKind, Space, Stmt, VarId};

impl Expr {
    /// The variable that a place is a part of, unless the place lies behind a pointer.
    pub fn owner(&self) -> Option<VarId> {
        match self.kind() {
            ExprKind::Index { base, .. } if base.is_pointer() => None,
            ExprKind::Index { base, .. } | ExprKind::Field { base, .. } => base.owner(),
            _ => self.as_var(),
        }
    }

    /// The element behind a pointer that a place is, or is a part of.
    pub fn pointee(&self) -> Option<&Expr> {
        match self.kind() {
            ExprKind::Index { base, .. } if base.is_pointer() => Some(self),
            ExprKind::Index { base, .. } | ExprKind::Field { base, .. } => base.pointee(),
            _ => None,
        }
    }

    /// Each variable that the expression mentions, as often as it does.
    pub fn variables(&self) -> Vec<VarId> {
        let mut found = Vec::new();
        self.visit(&mut |node| found.extend(node.as_var()));
        found
    }

    pub fn mentions(&self, var: VarId) -> bool {
        self.any(&mut |node| node.as_var() == Some(var))
    }

    /// Calls `visit` with each element or field that evaluating this may load, and with whether it surely does.
    pub fn loads<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, bool)) {
        self.loads_if(true, visit);
    }

    /// As [`Self::loads`], for the indices and pointers on the way to a place that is not itself loaded.
    pub fn loads_on_the_way<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, bool)) {
        self.loads_on_the_way_if(true, visit);
    }

    /// Whether evaluating this may load from global or shared memory.
    pub fn reads_memory(&self) -> bool {
        let mut reads = false;
        self.loads(&mut |place, _| {
            reads |= place.space() == Space::Shared || (place.pointee().is_some() && place.space() != Space::Local)
        });
        reads
    }

    /// Whether the expression can be evaluated anywhere: it does not load, divide, call or promise anything.
    pub fn is_harmless(&self) -> bool {
        !self.any(&mut |node| match node.kind() {
            ExprKind::Binary { op, exact, .. } => *exact || op.divides(),
            kind => matches!(kind, ExprKind::Index { .. } | ExprKind::Native(..)),
        })
    }

    fn loads_if<'a>(&'a self, is_sure: bool, visit: &mut impl FnMut(&'a Expr, bool)) {
        match self.kind() {
            ExprKind::Address(place) => place.loads_on_the_way_if(is_sure, visit),
            ExprKind::Index { .. } | ExprKind::Field { .. } => {
                self.loads_on_the_way_if(is_sure, visit);
                visit(self, is_sure);
            }
            kind => {
                let decides =
                    matches!(kind, ExprKind::Select { .. } | ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. });
                for (position, operand) in self.operands().into_iter().enumerate() {
                    operand.loads_if(is_sure && !(decides && position > 0), visit);
                }
            }
        }
    }

    fn loads_on_the_way_if<'a>(&'a self, is_sure: bool, visit: &mut impl FnMut(&'a Expr, bool)) {
        match self.kind() {
            ExprKind::Index { base, index } => {
                match base.is_pointer() {
                    true => base.loads_if(is_sure, visit),
                    false => base.loads_on_the_way_if(is_sure, visit),
                }
                index.loads_if(is_sure, visit);
            }
            ExprKind::Field { base, .. } => base.loads_on_the_way_if(is_sure, visit),
            _ => {}
        }
    }
}

impl Stmt {
    /// Whether this statement itself may write global memory.
    pub fn writes_global_memory(&self) -> bool {
        let is_global = |place: &Expr| matches!(place.space(), Space::Global | Space::Any);
        match self {
            Self::Assign { place, .. } => place.as_var().is_none() && is_global(place),
            Self::Native { native, arguments, .. } => native.effects.writes && arguments.iter().any(is_global),
            _ => false,
        }
    }

    /// As [`Expr::loads`], for the expressions directly in this statement.
    pub fn loads<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, bool)) {
        match self {
            Self::Assign { place, value } => {
                place.loads_on_the_way(visit);
                value.loads(visit);
            }
            _ => self.expressions().into_iter().for_each(|expr| expr.loads(visit)),
        }
    }
}
