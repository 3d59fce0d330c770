//! Tiles in shared memory that are made outside a pipeline. The one number of a shared tile is 1 if it lies there
//! transposed.

use super::{first_element, of_slice, tile_type};
use crate::compile::input::RustType;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{
    CHUNK, Expr, Init, Message, PANEL, SharedArray, SharedLength, Space, Special, Type, array_shape_fault,
};
use crate::compile::lower::builder::VariableKind;
use crate::compile::lower::value::Value;
use crate::compile::lower::{Flow, Lowering};
use crate::compile::tiles::natives;
use std::sync::Arc;

impl Lowering {
    /// Adds a shared array for tiles, and gives a pointer to its start.
    pub(super) fn tile_memory(&mut self, name: &str, element: Type, len: usize) -> Expr {
        let builder = &mut self.memory.builder;
        let var = builder.variable(name, element.clone().array(len), Space::Shared, VariableKind::Named);
        builder.make_changing(var);
        builder.state_mut(var).depth = 0;
        let array = SharedArray::new(var, builder.at, element, SharedLength::Constant(len));
        builder.kernel.shared.push(SharedArray { is_for_tiles: true, ..array });
        first_element(&builder.place(var))
    }

    /// A shared tile of the type `ty`, whose elements `write` sets after a barrier. It must end with another.
    fn shared_tile(
        &mut self,
        ty: &RustType,
        name: &str,
        is_transposed: bool,
        write: impl FnOnce(&mut Self, &Expr) -> Flow<()>,
    ) -> Flow {
        let (tile, shape) = tile_type(ty);
        if !is_transposed && shape.columns % PANEL != 0 {
            return self.refuse(format!(
                "a tile is made with a multiple of {PANEL} columns, not {}: make it wider, or make its transpose and call `t`", shape.columns
            ));
        }
        let memory = self.tile_memory(name, tile.tile_element(), shape.rows * shape.columns);
        let start = self.memory.builder.temporary("tile", memory);
        self.tiles.notes.made.extend(start.as_var().map(|var| (var, self.memory.builder.at)));
        // Another warp may still read what an earlier round left here.
        self.emit_tile_call(natives::barrier());
        write(self, &start)?;
        Ok(of_slice(ty, start, vec![Expr::usize(is_transposed.into())]))
    }

    pub(super) fn load_shared(&mut self, result: &RustType, source: &Value) -> Flow {
        let (input, place) = self.source_parts(source)?;
        self.shared_tile(result, &format!("{}_tile", input.name), input.layout.is_transposed, |this, start| {
            this.emit_tile_call(natives::load(start, &input.window(place), input.layout.is_aligned));
            this.emit_tile_call(natives::await_load(start));
            Ok(())
        })
    }

    /// A shared tile with what `element` gives for each row and column.
    pub(super) fn shared_from(&mut self, result: &RustType, element: impl Fn(&mut Self, [Expr; 2]) -> Flow) -> Flow {
        let ((ty, shape), threads) = (tile_type(result), self.memory.builder.kernel.block[0] as usize);
        let (chunks, in_row) = (shape.rows * shape.columns / CHUNK, Expr::usize(shape.columns / CHUNK));
        let write_chunk = |this: &mut Self, start: &Expr, chunk: &Expr| {
            let row = this.memory.builder.temporary("row", chunk.binary(Div, &in_row));
            let first =
                this.memory.builder.temporary("first", chunk.binary(Rem, &in_row).binary(Mul, &Expr::usize(CHUNK)));
            let values = this.memory.builder.declare("chunk", ty.tile_element().array(CHUNK), Init::Later);
            let values = this.memory.builder.place(values);
            this.unrolled(CHUNK, |this, within| {
                let value = element(this, [row.clone(), first.binary(Add, &within)])?;
                this.memory.store(&values.index(&within).into(), &value)
            })?;
            this.emit_tile_call(natives::put_chunk(start, shape.rows, [&row, &first], &first_element(&values)));
            Ok(())
        };
        self.shared_tile(result, "tile", false, |this, start| {
            let rounds = this.unrolled(chunks.div_ceil(threads), |this, round| {
                let thread = Expr::special(Special::ThreadIdx, 0).cast(round.scalar());
                let chunk =
                    this.memory.builder.temporary("at", round.binary(Mul, &Expr::usize(threads)).binary(Add, &thread));
                let is_inside =
                    if chunks % threads == 0 { Expr::bool(true) } else { chunk.binary(Lt, &Expr::usize(chunks)) };
                this.when(is_inside, |this| write_chunk(this, start, &chunk))
            })?;
            this.tiles.notes.element_loops.insert(rounds);
            this.emit_tile_call(natives::barrier());
            Ok(())
        })
    }

    pub(super) fn shared_from_array(&mut self, result: &RustType, array: &Value) -> Flow {
        let (array, shape) = (self.memory.peel(array.clone())?, tile_type(result).1);
        let (view, sides) = (self.memory.view(array)?, [shape.rows, shape.columns]);
        let [has_rows, has_columns] = [0, 1].map(|axis| view.shape[axis].binary(Eq, &Expr::usize(sides[axis])));
        let message = Message::Formatted(Arc::new(move |words| array_shape_fault([words[0], words[1]], sides)));
        self.memory.builder.require(
            has_rows.binary(And, &has_columns),
            "the array's shape",
            view.shape.clone(),
            message,
        )?;
        self.shared_from(result, |_, [row, column]| {
            Ok(view.element(&row.binary(Mul, &Expr::usize(shape.columns)).binary(Add, &column)))
        })
    }

    pub(super) fn shared_from_accumulator(&mut self, result: &RustType, accumulator: &Value) -> Flow {
        let accumulator = self.tile_value(accumulator)?;
        let values = self.registers(&accumulator);
        self.shared_tile(result, "tile", false, |this, start| {
            this.emit_tile_call(natives::put_accumulator(start, accumulator.shape, &values));
            this.emit_tile_call(natives::barrier());
            Ok(())
        })
    }

    pub(super) fn transposed_tile(&mut self, result: &RustType, tile: &Value) -> Flow {
        let view = self.tile_value(tile)?.view().clone();
        Ok(of_slice(result, view.start, vec![Expr::usize(1).binary(Sub, &view.shape[0])]))
    }
}
