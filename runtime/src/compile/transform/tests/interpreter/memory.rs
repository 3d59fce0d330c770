//! Memory, byte by byte. An address tells the slice or the variable that it points into, and an offset from its start.

use super::{Interpreter, Leave, undefined};
use crate::compile::ir::{Expr, ExprKind, Init, Scalar, Space, Type, VarId};
use crate::compile::transform::tests::Random;
use crate::compile::transform::tests::builder::word_of;
use std::collections::BTreeMap;

/// The name of an array that a faulted thread may read although it has skipped the copy that fills the array.
pub const MAY_BE_UNFILLED: &str = "unfilled";

/// The bytes that were stored to slices, each under its slice and its offset.
pub type Written = BTreeMap<(VarId, i128), u8>;

/// The distance between the addresses of two variables, which no 64-bit index can bridge.
const SPACING: i128 = 1 << 90;
pub(super) const SINK: i128 = -SPACING;

pub(super) fn start_of(var: VarId) -> i128 {
    var.0 as i128 * SPACING
}

fn locate(address: i128) -> (VarId, i128) {
    let var = VarId(((address + SPACING / 2) / SPACING) as usize);
    (var, address - start_of(var))
}

/// The offset and the type of each number in a value of type `ty`.
pub fn numbers_in(ty: &Type) -> Vec<(usize, Scalar)> {
    let from = |start: usize, part: &Type| numbers_in(part).into_iter().map(move |(offset, ty)| (start + offset, ty));
    match ty {
        Type::Struct(layout) => layout.fields.iter().flat_map(|field| from(field.offset, &field.ty)).collect(),
        Type::Array(element, len) => (0..*len).flat_map(|at| from(at * element.size(), element)).collect(),
        _ => Vec::from_iter(ty.as_scalar().map(|ty| (0, ty))),
    }
}

impl Interpreter<'_> {
    pub(super) fn address(&mut self, place: &Expr) -> Result<i128, Leave> {
        match (place.kind(), place.operands().first().map(|base| base.ty())) {
            (ExprKind::Index { base, index }, Some(outer)) => {
                let start = if base.is_pointer() { self.value(base)? } else { self.address(base)? };
                let index = self.value(index)?;
                if matches!(outer, Type::Array(_, len) if !(0..*len as i128).contains(&index)) {
                    return undefined(format!("an access at {index} to a {outer:?}"));
                }
                Ok(start + index * place.ty().size() as i128)
            }
            (ExprKind::Field { base, position }, Some(Type::Struct(layout))) => {
                Ok(self.address(base)? + layout.fields[*position].offset as i128)
            }
            _ => Ok(start_of(place.as_var().expect("a place starts at a variable or a pointer"))),
        }
    }

    /// Gives an array or a struct these words.
    pub(super) fn fill(&mut self, var: VarId, words: &[u64]) {
        let ty = &self.kernel.variable(var).ty;
        let mut bytes = vec![0; ty.size()];
        for ((offset, ty), word) in numbers_in(ty).into_iter().zip(words) {
            bytes[offset..][..ty.size()].copy_from_slice(&word.to_le_bytes()[..ty.size()]);
        }
        self.aggregates.insert(var, bytes.into_iter().map(Some).collect());
    }

    /// Declares an array or a struct.
    pub(super) fn declare(&mut self, var: VarId, init: &Init) -> Result<(), Leave> {
        let variable = self.kernel.variable(var);
        let garbage = (variable.name == MAY_BE_UNFILLED).then_some(0x55);
        self.aggregates.insert(var, vec![garbage; variable.ty.size()]);
        match init {
            Init::Later => {}
            Init::Zero => self.fill(var, &[]),
            Init::Value(source) => self.copy(&self.kernel.place(var), source)?,
            Init::List(values) => {
                let words = values.iter().map(|value| self.value(value).map(|value| value as u64));
                let words = words.collect::<Result<Vec<_>, _>>()?;
                self.fill(var, &words);
            }
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, to: &Expr, from: &Expr) -> Result<(), Leave> {
        let mut bytes = vec![0; to.ty().size()];
        if from.as_word().is_none() {
            let from = self.address(from)?;
            bytes = self.read(from, bytes.len())?;
        }
        let to = self.address(to)?;
        self.write(to, &bytes)
    }

    pub(super) fn load(&mut self, address: i128, ty: Scalar) -> Result<i128, Leave> {
        if address == SINK {
            return Ok(ty.range().1);
        }
        Ok(ty.integer(word_of(self.read(address, ty.size())?.into_iter())))
    }

    pub(super) fn store(&mut self, address: i128, ty: Scalar, value: i128) -> Result<(), Leave> {
        if address == SINK {
            return Ok(());
        }
        let (var, offset) = locate(address);
        if self.kernel.place(var).is_pointer() {
            self.effects.push((var, offset / ty.size() as i128, value));
        }
        self.write(address, &value.to_le_bytes()[..ty.size()])
    }

    pub(super) fn read(&mut self, address: i128, len: usize) -> Result<Vec<u8>, Leave> {
        let (var, start) = self.within_bounds(address, len)?;
        if let Some(bytes) = self.aggregates.get(&var) {
            let bytes: Option<_> = bytes[start as usize..][..len].iter().copied().collect();
            return bytes.map_or_else(|| undefined(format!("byte {start} of {var:?} is unwritten")), Ok);
        }
        let byte = |offset| self.written.get(&(var, offset)).copied().unwrap_or_else(|| self.first_byte(var, offset));
        Ok((start..start + len as i128).map(byte).collect())
    }

    pub(super) fn write(&mut self, address: i128, bytes: &[u8]) -> Result<(), Leave> {
        let (var, start) = self.within_bounds(address, bytes.len())?;
        if self.kernel.place(var).space() == Space::ReadOnly {
            return undefined(format!("a store to the read-only {var:?}"));
        }
        match self.aggregates.get_mut(&var) {
            Some(own) => own[start as usize..].iter_mut().zip(bytes).for_each(|(to, byte)| *to = Some(*byte)),
            None => self.written.extend((start..).zip(bytes).map(|(offset, byte)| ((var, offset), *byte))),
        }
        Ok(())
    }

    /// What a byte of a slice holds when the launch starts. Most integers are small.
    pub fn first_byte(&self, slice: VarId, offset: i128) -> u8 {
        let element = self.kernel.variable(slice).ty.element().expect("a slice has elements");
        let (cell, position) = (offset / element.align() as i128, offset % element.align() as i128);
        let mut random = Random::new(cell as u64 ^ (slice.0 as u64) << 40 ^ self.launch.contents);
        let is_any = random.one_in(6) || element.as_scalar().is_some_and(Scalar::is_float);
        (if is_any { random.word() } else { random.word() % 12 }).to_le_bytes()[position as usize]
    }

    pub fn is_padding(&self, slice: VarId, offset: i128) -> bool {
        let element = self.kernel.variable(slice).ty.element().expect("a slice has elements");
        let position = (offset % element.size() as i128) as usize;
        numbers_in(element).into_iter().all(|(start, ty)| !(start..start + ty.size()).contains(&position))
    }

    fn position_of(&self, slice: VarId) -> usize {
        self.kernel.parameters.iter().position(|parameter| parameter.var == slice).expect("a slice is a parameter")
    }

    fn within_bounds(&self, address: i128, len: usize) -> Result<(VarId, i128), Leave> {
        let (var, offset) = locate(address);
        let size = match &self.kernel.variable(var).ty {
            Type::Pointer(element, _) => {
                i128::from(self.launch.words[self.position_of(var) + 1]) * element.size() as i128
            }
            ty => ty.size() as i128,
        };
        if offset < 0 || offset + len as i128 > size {
            return undefined(format!("an access to {len} bytes at {offset} of the {size} of {var:?}"));
        }
        Ok((var, offset))
    }

    /// Requires an address in a slice to be a multiple of `alignment`.
    pub(super) fn require_alignment(&self, address: i128, alignment: usize) -> Result<(), Leave> {
        let (slice, offset) = locate(address);
        match (i128::from(self.launch.words[self.position_of(slice)]) + offset) % alignment as i128 {
            0 => Ok(()),
            _ => undefined(format!("byte {offset} of {slice:?} is not aligned to {alignment}")),
        }
    }

    pub(super) fn assume_alignments(&self) -> Result<(), Leave> {
        let mut aligned = self.kernel.parameters.iter().filter(|parameter| parameter.alignment > 1);
        aligned.try_for_each(|parameter| self.require_alignment(start_of(parameter.var), parameter.alignment))
    }
}
