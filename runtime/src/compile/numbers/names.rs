//! Tells the names of number methods from others, quickly enough for rustc to do so at every method call in a kernel.

use super::{NumberRow, bits, conversions, floats, integers, overflow};

const SLOTS: usize = 1024;

/// A hash set, by open addressing. It is a `static`, so that it is filled once and not in each crate that uses it.
static HASHES: [u64; SLOTS] = {
    let tables: [&[NumberRow]; 6] =
        [bits::ROWS, conversions::BOOL, conversions::ROWS, floats::ANY_WIDTH, floats::ROWS, integers::ROWS];
    let mut hashes = [0; SLOTS];
    let mut table = 0;
    while table < tables.len() {
        let mut row = 0;
        while row < tables[table].len() {
            insert(&mut hashes, hash(START, tables[table][row].0));
            row += 1;
        }
        table += 1;
    }
    let mut pair = 0;
    while pair < overflow::MODES.len() * overflow::OPERATIONS.len() {
        let (mode, operation) = (pair % overflow::MODES.len(), pair / overflow::MODES.len());
        insert(&mut hashes, hash(hash(START, overflow::MODES[mode].0), overflow::OPERATIONS[operation].0));
        pair += 1;
    }
    hashes
};

/// Whether some number type or `bool` has a method or an associated function of this name.
///
/// Only 64-bit hashes are compared. Lowering looks the name itself up, so a collision could only delay an error.
pub const fn is_method(name: &str) -> bool {
    HASHES[slot(&HASHES, hash(START, name))] != 0
}

const fn insert(hashes: &mut [u64; SLOTS], hash: u64) {
    hashes[slot(hashes, hash)] = hash;
}

/// The slot that holds `hash`, or else the free slot where `hash` would go.
const fn slot(hashes: &[u64; SLOTS], hash: u64) -> usize {
    let mut slot = hash as usize % SLOTS;
    while hashes[slot] != 0 && hashes[slot] != hash {
        slot = (slot + 1) % SLOTS;
    }
    slot
}

const START: u64 = 0xcbf2_9ce4_8422_2325;

/// FNV-1a, continued from `state`.
const fn hash(mut state: u64, text: &str) -> u64 {
    let mut bytes = text.as_bytes();
    while let [byte, rest @ ..] = bytes {
        state = ((state ^ *byte as u64) as u128 * 0x100_0000_01b3) as u64;
        bytes = rest;
    }
    state
}

#[test]
fn the_macros_know_each_name() {
    let rows =
        [bits::ROWS, conversions::BOOL, conversions::ROWS, floats::ANY_WIDTH, floats::ROWS, integers::ROWS].concat();
    let names = rows.iter().map(|row| row.0).chain(overflow::MODES.iter().map(|mode| mode.0));
    let missing = Vec::from_iter(names.filter(|name| !warpsmith_syntax::methods::may_be_built_in(name)));
    assert!(missing.is_empty(), "syntax/src/methods.rs lacks {missing:?}");
}
