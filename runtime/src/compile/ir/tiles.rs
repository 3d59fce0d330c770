//! What the IR knows of tiles: their shapes, the parts that their natives play, and their tensor maps.

use super::{ConstMessage, Scalar, StructKind, Type};

/// The first compute capability with `mma.sync` for both 16-bit floats, `cp.async` and `mbarrier`.
pub const FIRST_CARD_WITH_TILES: u32 = 80;
/// The only compute capability with `wgmma`. Only there are tiles copied by TMA.
pub const HOPPER: u32 = 90;
/// How many elements of a tile are copied or written at once: 16 bytes.
pub const CHUNK: usize = 8;
/// The hardware takes the swizzle from the address, so a shared tile starts at a multiple of this.
pub const TILE_ALIGN: usize = 1024;
/// How many elements a row of a shared tile's panel has.
pub const PANEL: usize = 64;
/// How many rows of a matrix form a band. Blocks that run together then share their operands in the L2 cache.
pub const BAND_ROWS: usize = 2048;
/// The longest side that TMA and `wgmma` take.
const LONGEST_SIDE: usize = 256;
/// The registers of a multiprocessor.
const REGISTERS: usize = 65_536;
/// The registers that a thread needs beside its part of an accumulator.
const SPARE_REGISTERS: usize = 32;

/// How a kernel uses tiles.
#[derive(Clone, Debug, Default)]
pub struct TileUse {
    pub are_used: bool,
    /// Whether `sm_90` runs the code of the other cards too.
    pub is_portable: bool,
    /// Whether each warp must hold whole rows of an accumulator, because they are reduced or multiplied.
    pub keeps_rows_in_a_warp: bool,
    pub maps: Vec<TensorMap>,
}

/// A parameter that describes an input to TMA. All but `box_rows` are positions among the kernel's parameters.
#[derive(Clone, Copy, Debug)]
pub struct TensorMap {
    pub position: usize,
    pub pointer: usize,
    pub len: usize,
    pub rows: usize,
    pub columns: usize,
    pub row_stride: usize,
    pub box_rows: usize,
}

impl TensorMap {
    pub const BYTES: usize = 128;

    pub fn layout() -> Type {
        let words = Type::from(Scalar::U64).array(Self::BYTES / 8);
        Type::structure("TensorMap", StructKind::Named, vec![("opaque".into(), words)], 64)
    }
}

/// How the elements of a tiled input lie. The host finds this out, and it is compiled in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InputLayout {
    /// Whether the elements of a row are neighbours, and each row is aligned to 16 bytes.
    pub is_aligned: bool,
    /// Whether that holds of the columns instead, so that a tile is copied as its transpose.
    pub is_transposed: bool,
    /// Whether each of those aligned lines ends within a chunk of 16 bytes.
    pub ends_in_a_chunk: bool,
}

impl InputLayout {
    pub fn word(self) -> u8 {
        u8::from(self.is_aligned) | u8::from(self.is_transposed) << 1 | u8::from(self.ends_in_a_chunk) << 2
    }

    pub fn of_word(word: u64) -> Self {
        Self { is_aligned: word & 1 != 0, is_transposed: word & 2 != 0, ends_in_a_chunk: word & 4 != 0 }
    }
}

/// The part that a native plays for tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileRole {
    /// Tells where a thread or an element is, or exchanges values within a row.
    Position,
    /// Writes a part of a shared tile that the thread chooses.
    Put,
    Copy,
    /// Ends the copies to the tile that it takes, and is a barrier.
    AwaitLoad,
    Open(RingKind),
    /// May wait at a ring for what other threads do.
    Wait,
    /// Any other use of an open ring.
    Ring,
    Close,
    /// Starts a product.
    Product {
        element: Scalar,
        columns: usize,
        is_from_registers: bool,
    },
    ProductEnd,
    Store,
}

/// A *ring* holds the tiles of one input while they pass through a pipeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RingKind {
    pub stages: usize,
    pub is_aligned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileKind {
    Input,
    Output,
    /// One tile of an input, which has not been read yet.
    Source,
    Shared,
    Accumulator,
    /// One value for each row of an accumulator.
    Rows,
}

/// The kind and the sizes of one of the types in `tile`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileShape {
    pub kind: TileKind,
    pub rows: usize,
    pub columns: usize,
    /// The number of axes of an input or an output. For other kinds it is 2.
    pub axes: usize,
}

impl TileShape {
    /// How many elements of an accumulator, or of its rows' values, each thread holds.
    pub const fn share(self) -> usize {
        if matches!(self.kind, TileKind::Rows) { 2 } else { self.columns / 2 }
    }

    /// How many blocks with such an accumulator the registers of a multiprocessor hold.
    pub const fn blocks_in_registers(self) -> usize {
        REGISTERS / (2 * self.rows * (self.share() + SPARE_REGISTERS))
    }

    /// Why no tile has this shape, in a block of `threads` if those are known.
    pub(crate) const fn problem(self, threads: Option<usize>) -> Option<ConstMessage> {
        let Self { kind, rows, columns, axes } = self;
        let is_in_registers = matches!(kind, TileKind::Output | TileKind::Accumulator | TileKind::Rows);
        // A shared tile's type may be that of its transpose.
        let is_transposed = matches!(kind, TileKind::Shared) && columns % PANEL != 0;
        let (row_step, column_step) = if is_in_registers || is_transposed { (PANEL, 16) } else { (16, PANEL) };
        let message = ConstMessage::EMPTY;
        if axes < 2 || axes > 6 {
            return Some(message.push(b"tiles are cut from a view of 2 to 6 axes, not of ").number(axes));
        }
        if is_transposed && rows % PANEL != 0 {
            return Some(Self::wrong_side(b"columns", columns, PANEL));
        }
        if !Self::is_side(rows, row_step) {
            return Some(Self::wrong_side(b"rows", rows, row_step));
        }
        if !matches!(kind, TileKind::Rows) && !Self::is_side(columns, column_step) {
            return Some(Self::wrong_side(b"columns", columns, column_step));
        }
        if !is_in_registers {
            return None;
        }
        if self.blocks_in_registers() == 0 {
            let message = message.push(b"an accumulator of ").number(rows).push(b" x ").number(columns);
            let most = 2 * (REGISTERS / (2 * rows) - SPARE_REGISTERS) / 16 * 16;
            return Some(
                message.push(b" does not fit a block's registers: use at most ").number(most).push(b" columns"),
            );
        }
        match threads {
            Some(threads) if threads != 2 * rows => {
                let message = message.push(b"an accumulator has two threads for each row, so ").number(rows);
                Some(message.push(b" rows need `block = ").number(2 * rows).push(b"`, not ").number(threads))
            }
            _ => None,
        }
    }

    const fn is_side(side: usize, step: usize) -> bool {
        side >= step && side <= LONGEST_SIDE && side.is_multiple_of(step)
    }

    const fn wrong_side(name: &[u8], side: usize, step: usize) -> ConstMessage {
        let message = ConstMessage::EMPTY.push(b"this tile has ").number(side).push(b" ").push(name);
        let message = message.push(b", but the tensor cores take a multiple of ").number(step).push(b" up to ");
        message.number(LONGEST_SIDE).push(b". The matrix itself may have any size")
    }
}

pub(crate) fn tile_index_fault(axis: usize, index: u64, count: u64) -> String {
    format!("tile index out of bounds: axis {axis} has {count} tiles but the index is {index}")
}

pub(crate) fn array_shape_fault([rows, columns]: [u64; 2], tile: [usize; 2]) -> String {
    format!("the array has the shape [{rows}, {columns}], but the tile has the shape {tile:?}")
}

/// How many rounds ahead of its use a pipeline starts to copy a tile.
pub(crate) fn rounds_ahead(stages: usize) -> usize {
    stages.saturating_sub(1)
}
