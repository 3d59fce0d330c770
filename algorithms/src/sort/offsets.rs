//! A look-back for each digit, which tells a tile where its keys of that digit go.
//!
//! A status is one word: a tag in the low two bits, and above them a count of keys or, for a prefix, a position in the
//! output. The tag is the state plus twice the pass, modulo 4. Every tile ends a pass with a prefix, which the next
//! pass reads as empty, so nothing is cleared between passes.

use super::DIGITS;
use crate::look_back::{EMPTY, PREFIX};
use warpsmith::prelude::*;

/// The tiles that a thread reads at once, which takes hardly longer than reading one.
const WINDOW: usize = 4;

/// Publishes `number` for the digit of the calling thread.
#[device]
pub(super) fn publish<W: Int>(statuses: &mut [W], pass: usize, tile: usize, state: u32, number: W) {
    let tag = (state + 2 * pass as u32) % 4;
    statuses.atomic_store(tile * DIGITS + thread::idx().x, number << 2 | W::from_u32(tag));
}

/// The position after the keys that the tiles before `tile` have with the caller's digit. The first tile, which has no
/// such tiles, publishes only a prefix.
#[device]
pub(super) fn look_back<W: Int>(statuses: &mut [W], pass: usize, tile: usize) -> W {
    let (mut end, mut position) = (tile, W::ZERO);
    loop {
        let mut seen = local::array::<W>(WINDOW);
        #[unroll]
        for k in 0..WINDOW {
            seen[k] = statuses.atomic_load(end.saturating_sub(k + 1) * DIGITS + thread::idx().x);
        }
        #[unroll]
        for k in 0..WINDOW {
            let state = seen[k].to_u32().wrapping_sub(2 * pass as u32) % 4;
            if state == EMPTY {
                break;
            }
            position += seen[k] >> 2;
            if state == PREFIX {
                return position;
            }
            end -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::look_back::OWN_TOTAL;
    use warpsmith::Result;

    /// The simulator runs blocks in order, so with tickets a tile would always find a prefix right before its own.
    #[kernel(block = DIGITS)]
    fn last_tile_first(pass: usize, statuses: &mut [u32], counts: &mut [u32]) {
        let tile = grid::dim().x - 1 - block::idx().x;
        let (at, mut start) = (tile * DIGITS + thread::idx().x, 0);
        if tile > 0 {
            publish(statuses, pass, tile, OWN_TOTAL, counts[at]);
            start = look_back(statuses, pass, tile);
        }
        publish(statuses, pass, tile, PREFIX, start + counts[at]);
        counts[at] = start;
    }

    /// Lets the look-backs that follow find whole windows of counts.
    #[kernel(block = DIGITS)]
    fn publish_counts(pass: usize, statuses: &mut [u32], counts: &[u32]) {
        let tile = block::idx().x + 1;
        publish(statuses, pass, tile, OWN_TOTAL, counts[tile * DIGITS + thread::idx().x]);
    }

    #[test]
    fn tiles_wait_and_ignore_what_the_last_pass_left() -> Result<()> {
        const TILES: usize = 11;
        let dev = &Device::auto()?;
        let (mut rng, mut statuses) = (fastrand::Rng::with_seed(1), dev.zeros(TILES * DIGITS)?);
        for pass in 0..3 {
            let counts = Vec::from_iter((0..TILES * DIGITS).map(|_| rng.u32(..100)));
            let start = |at: usize| counts[..at].iter().skip(at % DIGITS).step_by(DIGITS).sum::<u32>();
            let mut x = dev.upload(&counts)?;
            if pass == 2 {
                publish_counts(pass, &mut statuses, &x).grid(TILES - 1).launch(dev)?;
            }
            last_tile_first(pass, &mut statuses, &mut x).grid(TILES).run(dev)?;
            assert_eq!(x.to_vec()?, Vec::from_iter((0..counts.len()).map(start)));
        }
        Ok(())
    }
}
