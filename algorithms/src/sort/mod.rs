//! A stable radix sort, after Adinets and Merrill's Onesweep.
//!
//! One launch counts the digits of every byte of the keys. Then a pass for each byte, the lowest first, reads each key
//! once and writes it once, from the caller's buffer to the scratch or back.

mod histogram;
mod offsets;
mod pass;

use crate::scratch::clear;
use crate::{Algorithms, Key};
use pass::{Carriage, sort_pass};
use warpsmith::prelude::*;
use warpsmith::{Output, Result};

/// The values that a byte can have. A block has a thread for each.
const DIGITS: usize = 256;

/// Up to this length, a position among the padded keys fits a `u32` beside the two bits of a tile's state.
const LONGEST_NARROW: usize = (1 << 30) - (1 << 16);

#[device]
fn digit_of<K: Key>(key: K, pass: usize) -> usize {
    (key.radix() >> (8 * pass)) as u8 as usize
}

impl Algorithms {
    /// Sorts `keys` in ascending order. The scratch holds a second buffer of their length.
    pub fn sort<K: Key>(&mut self, keys: &mut impl Output<Element = K>) -> Result<()> {
        self.sort_any_length(keys, None::<&mut Buffer<u8>>)
    }

    /// Sorts `keys`, and moves each of `values` with its key. The values of equal keys keep their order.
    ///
    /// The lengths must be equal. The scratch holds a second buffer for each of the two.
    pub fn sort_by_key<K: Key, V: DeviceCopy>(
        &mut self,
        keys: &mut impl Output<Element = K>,
        values: &mut impl Output<Element = V>,
    ) -> Result<()> {
        self.check_lengths("sort_by_key", keys, values)?;
        self.sort_any_length(keys, Some(values))
    }

    fn sort_any_length<K: Key, V: DeviceCopy>(
        &mut self,
        keys: &mut impl Output<Element = K>,
        values: Option<&mut impl Output<Element = V>>,
    ) -> Result<()> {
        match keys.len() <= LONGEST_NARROW {
            true => self.enqueue_sort::<K, V, u32>(keys, values),
            false => self.enqueue_sort::<K, V, u64>(keys, values),
        }
    }

    /// `W` is the type of a position, and of a tile's status for one digit.
    fn enqueue_sort<K: Key, V: DeviceCopy, W: Int>(
        &mut self,
        keys: &mut impl Output<Element = K>,
        mut values: Option<&mut impl Output<Element = V>>,
    ) -> Result<()> {
        let (device, len, passes) = (&self.device, keys.len(), size_of::<K>());
        let carriage = Carriage::of::<V>(values.is_some());
        let items = pass::items_per_thread::<K, V>(device, carriage);
        let tiles = len.div_ceil(items * DIGITS).max(1);

        let mut other_keys = self.scratch.keys.get::<K>(device, len)?;
        let mut other_values = values.is_some().then(|| self.scratch.values.get::<V>(device, len)).transpose()?;
        let mut statuses = self.scratch.tiles.get::<W>(device, tiles * DIGITS)?;
        let mut words = self.scratch.words.get::<u64>(device, passes * DIGITS + passes)?;
        clear(device, &mut statuses)?;
        clear(device, &mut words)?;
        let (mut histograms, mut tickets) = words.split_at_mut(passes * DIGITS);
        histogram::enqueue(device, keys, &mut histograms)?;

        // The last pass must end in the caller's buffers, so an odd number of passes starts from a copy.
        if passes % 2 == 1 {
            device.copy(keys, &mut other_keys)?;
            values.as_ref().zip(other_values.as_mut()).map_or(Ok(()), |(from, to)| device.copy(from, to))?;
        }
        let mut from = Side { keys, values: values.as_mut().map(|it| it as _) };
        let mut to = Side { keys: &mut other_keys, values: other_values.as_mut().map(|it| it as _) };
        if passes % 2 == 1 {
            std::mem::swap(&mut from, &mut to);
        }
        for pass in 0..passes {
            sort_pass(
                items,
                carriage,
                pass,
                from.keys,
                to.keys,
                from.values.as_ref().map(|it| it as _),
                to.values.as_mut().map(|it| it as _),
                &histograms.slice(pass * DIGITS..(pass + 1) * DIGITS),
                &mut tickets,
                &mut statuses,
            )
            .grid(tiles)
            .launch(device)?;
            std::mem::swap(&mut from, &mut to);
        }
        Ok(())
    }
}

/// The buffers that a pass reads, or those that it writes.
struct Side<'a, K, V> {
    keys: &'a mut dyn Output<Element = K>,
    values: Option<&'a mut dyn Output<Element = V>>,
}

#[cfg(test)]
mod tests {
    use super::*;

    testkit::on_each_back_end! {
        fn wide_positions_sort_too(dev: &Device) -> Result<()> {
            let mut rng = fastrand::Rng::with_seed(1);
            let mut expected = Vec::from_iter((0..10_000).map(|_| rng.u16(..)));
            let mut keys = dev.upload(&expected)?;
            Algorithms::new(dev).enqueue_sort::<u16, u8, u64>(&mut keys, None::<&mut Buffer<u8>>)?;
            expected.sort();
            assert_eq!(keys.to_vec()?, expected);
            Ok(())
        }
    }
}
