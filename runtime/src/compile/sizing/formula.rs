//! Formulas: the values in a kernel, in terms of the launch's numbers and of unknowns. Equal formulas have equal ids.

use crate::compile::ir::{BinaryOp, Scalar, SiteId, Special, UnaryOp};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Index;

/// A formula's id is greater than those of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormulaId(usize);

/// A number that a launch gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The scalar at `offset` in an argument that is passed by value.
    Value {
        argument: usize,
        offset: usize,
        size: usize,
    },
    Length {
        argument: usize,
    },
    GivenExtent {
        array: usize,
        axis: usize,
    },
    GridDim {
        axis: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Constant {
        word: u64,
        wrapped: bool,
    },
    Input(Input),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Cast,
    /// Takes a condition, and the values for true and for false.
    Select,
    /// One scalar of a number method's result.
    Method {
        name: String,
        owner: Scalar,
        part: usize,
    },
    /// The flag of a deferred check. It takes the check's condition, and then the values that its message shows.
    Check(SiteId),
    /// The elements of an array, or the fields of a struct.
    Parts,
    /// A read of memory that nothing writes. It takes the array and the index.
    Load,
    Position {
        register: Special,
        axis: usize,
    },
    /// A value that equals no other.
    Opaque(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub ty: Scalar,
    pub operation: Operation,
    pub operands: SmallVec<[FormulaId; 3]>,
    /// Why a launch does not know the value, to end the sentence "it depends on ..".
    pub unknown: Option<&'static str>,
}

#[derive(Default)]
pub struct Formulas {
    nodes: Vec<Node>,
    ids: FxHashMap<Node, FormulaId>,
}

impl Index<FormulaId> for Formulas {
    type Output = Node;

    fn index(&self, id: FormulaId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Formulas {
    /// A formula that is unknown if one of its operands is.
    pub fn add(&mut self, ty: Scalar, operation: Operation, operands: &[FormulaId]) -> FormulaId {
        let unknown = operands.iter().find_map(|operand| self[*operand].unknown);
        self.intern(Node { ty, operation, operands: operands.into(), unknown })
    }

    pub fn unknown(
        &mut self,
        ty: Scalar,
        operation: Operation,
        operands: &[FormulaId],
        why: &'static str,
    ) -> FormulaId {
        self.intern(Node { ty, operation, operands: operands.into(), unknown: Some(why) })
    }

    pub fn opaque(&mut self, ty: Scalar, why: &'static str) -> FormulaId {
        self.unknown(ty, Operation::Opaque(self.nodes.len()), &[], why)
    }

    fn intern(&mut self, node: Node) -> FormulaId {
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            FormulaId(self.nodes.len() - 1)
        })
    }

    pub fn word(&mut self, ty: Scalar, word: u64) -> FormulaId {
        self.add(ty, Operation::Constant { word, wrapped: false }, &[])
    }

    pub fn as_word(&self, id: FormulaId) -> Option<u64> {
        if let Operation::Constant { word, .. } = self[id].operation { Some(word) } else { None }
    }

    pub fn flag(&mut self, value: bool) -> FormulaId {
        self.word(Scalar::Bool, value.into())
    }

    pub fn binary(&mut self, op: BinaryOp, left: FormulaId, right: FormulaId) -> FormulaId {
        let ty = if op.is_comparison() { Scalar::Bool } else { self[left].ty };
        self.add(ty, Operation::Binary(op), &[left, right])
    }

    pub fn not(&mut self, flag: FormulaId) -> FormulaId {
        match self.as_word(flag) {
            Some(word) => self.flag(word == 0),
            None => self.add(Scalar::Bool, Operation::Unary(UnaryOp::Not), &[flag]),
        }
    }

    pub fn and(&mut self, left: FormulaId, right: FormulaId) -> FormulaId {
        self.connect(BinaryOp::And, left, right)
    }

    pub fn or(&mut self, left: FormulaId, right: FormulaId) -> FormulaId {
        self.connect(BinaryOp::Or, left, right)
    }

    fn connect(&mut self, op: BinaryOp, left: FormulaId, right: FormulaId) -> FormulaId {
        let deciding = u64::from(op == BinaryOp::Or);
        match (self.as_word(left), self.as_word(right)) {
            (Some(word), _) if word != deciding => right,
            (_, Some(word)) if word == deciding => right,
            (None, None) if left != right => self.binary(op, left, right),
            _ => left,
        }
    }

    pub fn select(&mut self, condition: FormulaId, then: FormulaId, otherwise: FormulaId) -> FormulaId {
        match self.as_word(condition) {
            Some(0) => otherwise,
            None if then != otherwise && self[then].operation == Operation::Parts => {
                let pairs = self[then].operands.clone().into_iter().zip(self[otherwise].operands.clone());
                match self[otherwise].operation {
                    Operation::Parts => {
                        let parts =
                            pairs.map(|(then, otherwise)| self.select(condition, then, otherwise)).collect::<Vec<_>>();
                        self.add(Scalar::U64, Operation::Parts, &parts)
                    }
                    _ => self.add(Scalar::U64, Operation::Select, &[condition, then, otherwise]),
                }
            }
            None if then != otherwise => self.add(self[then].ty, Operation::Select, &[condition, then, otherwise]),
            _ => then,
        }
    }

    /// A known flag that is true in every launch in which `flag` equals `truth` for some thread.
    pub fn may_be(&mut self, flag: FormulaId, truth: bool, depth: u32) -> FormulaId {
        let Node { operation, operands, unknown, .. } = self[flag].clone();
        match operation {
            _ if unknown.is_none() && truth => flag,
            _ if unknown.is_none() => self.not(flag),
            Operation::Unary(UnaryOp::Not) if depth > 0 => self.may_be(operands[0], !truth, depth - 1),
            Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or)) if depth > 0 => {
                let [left, right] = [operands[0], operands[1]].map(|side| self.may_be(side, truth, depth - 1));
                if (op == BinaryOp::And) == truth { self.and(left, right) } else { self.or(left, right) }
            }
            _ => self.flag(true),
        }
    }

    /// The formulas `wanted` and all that they are computed from, in the order of their ids.
    pub fn needed_for(&self, wanted: impl Iterator<Item = FormulaId>) -> Vec<(FormulaId, Node)> {
        let mut is_needed = vec![false; self.nodes.len()];
        wanted.for_each(|id| is_needed[id.0] = true);
        for (position, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[position] {
                node.operands.iter().for_each(|operand| is_needed[operand.0] = true);
            }
        }
        let needed = self.nodes.iter().enumerate().filter(|(position, _)| is_needed[*position]);
        needed.map(|(position, node)| (FormulaId(position), node.clone())).collect()
    }
}
