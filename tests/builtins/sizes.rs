//! Array sizes that the macros must accept although only types, which macros cannot see, show them to be constant.

use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, DeviceCopy, PartialEq)]
#[repr(C)]
struct Tile {
    rows: usize,
}

const TABLE: [usize; 2] = [3, 4];
static PLAIN: [usize; 2] = [5, 6];
const SLICE: &[usize] = &[7, 8, 9];
const TILE: Tile = Tile { rows: 2 };
const HALO: usize = 1;

#[constant]
static WEIGHTS: [usize; 4] = [0; 4];

#[device]
fn len_for(#[specialize] len: usize) -> usize {
    local::array::<u8>(len).len()
}

#[kernel(block = 1)]
fn from_constants(out: &mut [usize]) {
    let side = TILE.rows + 2 * HALO;
    out[0] = shared::array::<u8>(TABLE[0] * TABLE[1]).len();
    out[1] = shared::array::<u8>(PLAIN[HALO]).len();
    out[2] = local::array::<u8>(SLICE[2] + SLICE.len()).len();
    out[3] = local::array::<u8>(WEIGHTS.len()).len();
    out[4] = local::array::<u8>(if TILE == TILE && HALO == 1 { side } else { 0 }).len();
    out[5] = len_for(HALO.max(TABLE[1]) - HALO);
}

#[kernel(block = 1)]
fn from_lengths(out: &mut [usize]) {
    let (mut plain, mut table, mut own) = ([0; 3], TABLE, local::array::<usize>(5));
    out[0] = local::array::<u8>(plain.len() + table.len()).len();
    let lent = &mut own;
    lent[0] = plain[0] + table[0];
    (plain, table) = ([1; 3], PLAIN);
    core::mem::swap(&mut own[1], &mut plain[0]);
    out[1] = local::array::<u8>(own.len()).len() + table[0] * own[1];
}

testkit::on_each_back_end! {
    fn tables_and_operators_on_numbers_give_sizes(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(6)?;
        from_constants(&mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [12, 6, 12, 4, 4, 3]);
        Ok(())
    }

    fn a_length_that_cannot_change_gives_a_size(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        from_lengths(&mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [5, 10]);
        Ok(())
    }
}
