//! `Ordering`, and the methods that give or take one.

use std::cmp::Ordering;

const NAN: f32 = f32::NAN;

same_as_rust! {
    fn integers_tuples_and_options(pair: [i8; 2] = [[-128, 127], [3, 3], [4, -4], [0, 1]]) -> [Ordering; 8] {
        let [a, b] = pair;
        [
            a.cmp(&b),
            (a as u8).cmp(&(b as u8)).reverse(),
            (a < 0).cmp(&(b < 0)).then(a.cmp(&0)),
            (a % 2).cmp(&(b % 2)).then_with(|| b.cmp(&a)),
            (a / 8, b).cmp(&(b / 8, a)),
            a.checked_neg().cmp(&Some(b)),
            pair.cmp(&[3, 3]),
            i8::cmp(&a, &b),
        ]
    }

    fn floats(pair: [f32; 2] = [[0.0, -0.0], [-1.0, -2.0], [NAN, 1.0], [-NAN, f32::NEG_INFINITY], [NAN, NAN], [1.0, 2.0]]) -> [i8; 4] {
        let [a, b] = pair;
        [
            a.total_cmp(&b) as i8,
            f64::from_bits((b.to_bits() as u64) << 32).total_cmp(&-0.0) as i8,
            a.partial_cmp(&b).map_or(9, |order| order as i8),
            (1, a).partial_cmp(&(1, b)).map_or(9, |order| order as i8),
        ]
    }

    fn least_and_greatest(order: Ordering = [Ordering::Less, Ordering::Greater]) -> [Ordering; 2] {
        [order.min(Ordering::Equal), order.max(Ordering::Equal)]
    }

    fn tests_and_patterns(order: Ordering = [Ordering::Less, Ordering::Equal, Ordering::Greater]) -> [bool; 10] {
        let is_less = match order {
            Ordering::Less => true,
            Ordering::Equal | Ordering::Greater => false,
        };
        [
            is_less, order == Ordering::Equal, order > Ordering::Less, matches!(Some(order), Some(Ordering::Greater)),
            order.is_lt(), order.is_le(), order.is_eq(), order.is_ne(), order.is_ge(), order.is_gt(),
        ]
    }

    fn ties_go_to_the_first_least_and_the_last_greatest(len: usize = [0, 1, 4, 6]) -> [usize; 6] {
        let values = [2.0f32, 7.0, -1.0, 7.0, -1.0, -7.0];
        let numbered = values[..len].iter().enumerate();
        let position = |found: Option<(usize, &f32)>| found.map_or(99, |(at, _)| at);
        [
            position(numbered.clone().min_by(|a, b| a.1.total_cmp(b.1))),
            position(numbered.clone().max_by(|(_, a), (_, b)| a.partial_cmp(b).unwrap())),
            position(numbered.clone().min_by_key(|(_, value)| value.abs() as u32)),
            position(numbered.clone().max_by_key(|&(at, value)| (value.abs() as u32, at < 4))),
            values[..len].iter().copied().max_by(f32::total_cmp).unwrap_or(99.0) as usize,
            (0..0).min_by_key(|i| i % 2).unwrap_or(99),
        ]
    }
}
