//! Does the arithmetic on 16-bit floats for two lanes with one instruction, before the loop over the lanes.

use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::ir::{
    Code, DataFlow, Effects, Expr, ExprKind, Init, Kernel, Native, OptimizationKind, Scalar, Space, Stmt, Type, VarId,
    walk,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Takes the arithmetic that can be packed out of `body`, the body of the loop over `lane`. Gives the statements that
/// must come before that loop.
pub fn pack(kernel: &mut Kernel, body: &mut Vec<Stmt>, lane: VarId, lanes: u32) -> Vec<Stmt> {
    std::mem::swap(&mut kernel.body, body);
    let flow = DataFlow::of(kernel);
    std::mem::swap(&mut kernel.body, body);

    let lane = kernel.place(lane);
    let (before, known, overwritten) = Default::default();
    let mut packer = Packer { kernel, lane, lanes: lanes as usize, before, known, overwritten };
    // The body has no loop, so its statements run in the order of the text.
    walk::statements_mut(body, &mut |stmt| {
        let is_store = matches!(stmt, Stmt::Assign { .. });
        for expr in stmt.expressions_mut().into_iter().skip(is_store.into()) {
            *expr = packer.packed(expr);
        }
        for (var, value) in stmt.assignments().into_iter().filter(|(var, _)| flow.is_fixed(*var)) {
            packer.known.extend(packer.operand(value).map(|operand| (var, operand)));
        }
        if let Stmt::Assign { place, .. } = stmt {
            packer.overwritten.extend(place.owner());
        }
    });
    packer.before
}

/// A value whose copies for all lanes are at hand before the loop.
#[derive(Clone)]
enum Operand {
    /// The array that has one element for each lane.
    Array(VarId),
    Same(Expr),
}

struct Packer<'a> {
    kernel: &'a mut Kernel,
    lane: Expr,
    lanes: usize,
    before: Vec<Stmt>,
    known: FxHashMap<VarId, Operand>,
    /// The arrays that a lane may have written by now.
    overwritten: FxHashSet<VarId>,
}

impl Packer<'_> {
    fn operand(&self, value: &Expr) -> Option<Operand> {
        let is_parameter = |var| self.kernel.parameters.iter().any(|parameter| parameter.var == var);
        match value.kind() {
            ExprKind::Index { base, index } if *index == self.lane => {
                base.as_var().filter(|array| !self.overwritten.contains(array)).map(Operand::Array)
            }
            ExprKind::Var(var, _) if !is_parameter(*var) => self.known.get(var).cloned(),
            ExprKind::Var(..) | ExprKind::Const { .. } => Some(Operand::Same(value.clone())),
            _ => None,
        }
    }

    fn packed(&mut self, expr: &Expr) -> Expr {
        expr.rewritten(&mut |node| {
            let ExprKind::Binary { op: op @ (Add | Sub | Mul), left, right, .. } = node.kind() else { return None };
            let ty = node.ty().as_scalar().filter(|ty| matches!(ty, Scalar::F16 | Scalar::Bf16))?;
            let (left, right) = (self.packed(left), self.packed(right));
            Some(match self.operand(&left).zip(self.operand(&right)) {
                Some((a, b)) => self.compute(*op, ty, [a, b]),
                None => left.binary(*op, &right),
            })
        })
    }

    /// Computes `op` for all lanes before the loop, and gives the place of one lane's result.
    fn compute(&mut self, op: BinaryOp, ty: Scalar, operands: [Operand; 2]) -> Expr {
        let [a, b] = operands.map(|operand| match operand {
            Operand::Array(array) => array,
            Operand::Same(value) => self.array("same", ty, Init::List(vec![value; self.lanes])),
        });
        let result = self.array("packed", ty, Init::Later);
        let arguments = [result, a, b].map(|array| self.kernel.place(array).index(&Expr::usize(0)).address()).into();
        self.before.push(Stmt::Native { native: in_pairs(op, ty, self.lanes).into(), arguments, result: None });
        self.kernel.note(self.kernel.at, OptimizationKind::PackedHalves, "16-bit floats are computed in pairs");
        self.kernel.place(result).index(&self.lane)
    }

    fn array(&mut self, name: &str, ty: Scalar, init: Init) -> VarId {
        let var = self.kernel.add_local(name, Type::from(ty).array(self.lanes), true);
        self.before.push(Stmt::Let(var, init));
        var
    }
}

/// `op` on two arrays of `len` halves. The instruction rounds once, which for these operators gives the bits that
/// computing in `f32` and rounding again does.
fn in_pairs(op: BinaryOp, ty: Scalar, len: usize) -> Native {
    let (name, symbol) = match op {
        Add => ("add", '+'),
        Sub => ("sub", '-'),
        _ => ("mul", '*'),
    };
    let newer = format!(
        "for (int k = 0; k < {len}; k += 2) {{\n    unsigned x, y;\n    memcpy(&x, a + k, 4);\n    memcpy(&y, b + k, 4);\n    \
         asm(\"{name}.rn.{}x2 %0, %0, %1;\" : \"+r\"(x) : \"r\"(y));\n    memcpy(result + k, &x, 4);\n}}",
        ty.rust_name()
    );
    let older = format!("for (int k = 0; k < {len}; k++) result[k] = a[k] {symbol} b[k];");
    let parameters = ["result", "a", "b"].map(|name| (name, Type::from(ty).pointer(Space::Local)));
    let code = Code::by_architecture(ty.first_card_with_arithmetic(), &newer, &older);
    Native::new(&format!("{name}{len}"), &parameters, None, Effects::COPY, code)
}
