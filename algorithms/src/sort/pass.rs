//! One pass of the sort, which orders the keys by one byte.
//!
//! A block sorts its tile into shared memory, so that the keys of each digit leave it as one coalesced stretch. Each
//! half of a warp is a group, which takes neighbouring keys and has a counter for each digit.

use super::offsets::{look_back, publish};
use super::{DIGITS, digit_of};
use crate::Key;
use crate::look_back::{OWN_TOTAL, PREFIX, take_ticket};
use warpsmith::prelude::*;

/// The lanes of a group. A counter has a bit for each in its upper half, and a position in the tile in its lower half.
const GROUP: usize = 16;
const GROUPS: usize = DIGITS / GROUP;

/// The keys whose positions a thread takes before it stores any, so that their trips to shared memory overlap.
const BATCH: usize = 4;

/// How the values follow their keys through shared memory.
#[derive(Clone, Copy, PartialEq, DeviceCopy)]
#[repr(u8)]
pub(super) enum Carriage {
    NoValues,
    ByValue,
    /// Only each value's index goes through shared memory, so a value can have any size.
    ByIndex,
}

impl Carriage {
    pub fn of<V>(has_values: bool) -> Self {
        match has_values {
            false => Self::NoValues,
            true if size_of::<V>() <= 16 => Self::ByValue,
            true => Self::ByIndex,
        }
    }
}

/// A longer tile has longer stretches of each digit, and fewer look-backs for each key. These limits leave room for
/// three or four blocks on an H100's multiprocessor.
pub(super) fn items_per_thread<K, V>(device: &Device, carriage: Carriage) -> usize {
    const MOST_ITEMS: usize = 36;
    const MOST_STAGED_BYTES: usize = 48 << 10;
    /// The counters, the shifts, and the scratch of the block's scans.
    const OTHER_BYTES: usize = 19 << 10;
    let staged_bytes = MOST_STAGED_BYTES.min(device.properties().max_shared_bytes - OTHER_BYTES);
    let carried = match carriage {
        Carriage::NoValues => 0,
        Carriage::ByValue => size_of::<V>(),
        Carriage::ByIndex => size_of::<u16>(),
    };
    (staged_bytes / DIGITS / (size_of::<K>() + carried)).min(MOST_ITEMS) / BATCH * BATCH
}

/// The last tile is padded with the greatest key. The sort is stable, so the padding lands past the end of the output.
#[kernel(block = DIGITS)]
#[allow(clippy::too_many_arguments, reason = "a kernel takes no struct of slices")]
pub(super) fn sort_pass<K: Key, V: DeviceCopy, W: Int>(
    #[specialize] items: usize,
    #[specialize] carriage: Carriage,
    pass: usize,
    keys: &[K],
    sorted_keys: &mut [K],
    values: Option<&[V]>,
    mut sorted_values: Option<&mut [V]>,
    histogram: &[u64],
    tickets: &mut [u64],
    statuses: &mut [W],
) {
    let tile_len = items * DIGITS;
    let mut counters = shared::array::<u32>([GROUPS, DIGITS]);
    let mut staged_keys = shared::array::<K>(tile_len);
    let mut staged_values = shared::array::<V>(if matches!(carriage, Carriage::ByValue) { tile_len } else { 0 });
    let mut staged_indices = shared::array::<u16>(if matches!(carriage, Carriage::ByIndex) { tile_len } else { 0 });
    // For each digit, what to add to a position in the tile to get the position in the output.
    let mut shifts = shared::array::<W>(DIGITS);
    let t = thread::idx().x;
    let group = t / GROUP;

    #[unroll]
    for other in 0..GROUPS {
        counters[[other, t]] = 0;
    }
    let tile = take_ticket(tickets, pass);
    let first_in_tile = group * GROUP * items + t % GROUP;
    let first = tile * tile_len + first_in_tile;
    let own_keys = load_items(keys, first, items, K::greatest());
    #[unroll]
    for k in 0..items {
        counters.row_mut(group).atomic_add(digit_of(own_keys[k], pass), 1);
    }
    block::sync();

    // Thread `t` looks after the digit `t`. Its count goes out first, so that later tiles seldom wait for it.
    let mut count = 0;
    #[unroll]
    for other in 0..GROUPS {
        count += counters[[other, t]];
    }
    let mut start_in_output = W::ZERO;
    if tile == 0 {
        start_in_output = W::from_u64(block::exclusive_scan(histogram[t], 0, |a, b| a + b));
    }
    publish(statuses, pass, tile, if tile == 0 { PREFIX } else { OWN_TOTAL }, start_in_output + W::from_u32(count));
    let start_in_tile = block::exclusive_scan(count, 0, |a, b| a + b);
    let mut position = start_in_tile;
    #[unroll]
    for other in 0..GROUPS {
        let in_group = counters[[other, t]];
        counters[[other, t]] = position;
        position += in_group;
    }
    block::sync();

    let mut own_values = local::array::<V>(if matches!(carriage, Carriage::ByValue) { items } else { 0 });
    if let (Carriage::ByValue, Some(values)) = (carriage, values) {
        let zeroed = own_values[0];
        own_values.copy_from_slice(&load_items(values, first, items, zeroed));
    }
    // If the C compiler saw that the pass is the same, it would keep the address of each key's counter in a register.
    let same_pass = warp::shuffle(pass as u32, 0) as usize % 8;
    #[unroll]
    for batch in 0..items / BATCH {
        let mut positions = [0; BATCH];
        #[unroll]
        for j in 0..BATCH {
            let digit = digit_of(own_keys[batch * BATCH + j], same_pass);
            positions[j] = take_position(counters.row_mut(group), digit);
        }
        #[unroll]
        for j in 0..BATCH {
            let (k, position) = (batch * BATCH + j, positions[j].min(tile_len - 1));
            staged_keys[position] = own_keys[k];
            match carriage {
                Carriage::NoValues => {}
                Carriage::ByValue => staged_values[position] = own_values[k],
                Carriage::ByIndex => staged_indices[position] = (first_in_tile + k * GROUP) as u16,
            }
        }
    }
    if tile > 0 {
        start_in_output = look_back(statuses, pass, tile);
        publish(statuses, pass, tile, PREFIX, start_in_output + W::from_u32(count));
    }
    shifts[t] = start_in_output.wrapping_sub(W::from_u32(start_in_tile));
    block::sync();

    #[unroll]
    for k in 0..items {
        let position = k * DIGITS + t;
        let key = staged_keys[position];
        let at = shifts[digit_of(key, pass)].wrapping_add(W::from_usize(position)).to_usize();
        if at < sorted_keys.len() {
            sorted_keys[at] = key;
            if let (Some(values), Some(sorted_values)) = (values, &mut sorted_values) {
                sorted_values[at] = match carriage {
                    Carriage::ByIndex => values[tile * tile_len + staged_indices[position] as usize],
                    _ => staged_values[position],
                };
            }
        }
    }
}

/// Every `GROUP`th element from `first` on, with `padding` in place of those past the end.
#[device]
fn load_items<T: DeviceCopy>(input: &[T], first: usize, #[specialize] items: usize, padding: T) -> Array1<T> {
    let mut loaded = local::array::<T>(items);
    let span = (items - 1) * GROUP + 1;
    if first + span <= input.len() {
        let stretch = &input[first..first + span];
        #[unroll]
        for k in 0..items {
            loaded[k] = stretch[k * GROUP];
        }
    } else {
        #[unroll]
        for k in 0..items {
            loaded[k] = if first + k * GROUP < input.len() { input[first + k * GROUP] } else { padding };
        }
    }
    loaded
}

/// Takes the next position from the group's counter for `digit`. Lanes with the same digit get theirs in lane order.
///
/// Each lane adds 1 and its own bit to the counter. The change in the upper half then names the lanes with this digit,
/// whatever order the additions ran in.
#[device]
fn take_position(counters: &mut [u32], digit: usize) -> usize {
    let lowest_bit = 1u32 << GROUP;
    let own_bit = lowest_bit << (thread::idx().x % GROUP);
    let before = counters[digit];
    warp::sync();
    counters.atomic_add(digit, own_bit + 1);
    warp::sync();
    let earlier_peers = counters[digit].wrapping_sub(before) & (own_bit - lowest_bit);
    (before % lowest_bit + earlier_peers.count_ones()) as usize
}
