//! Ranges and iterators.

const DIGITS: [i32; 7] = [3, 1, 4, 1, 5, 9, 2];

same_as_rust! {
    fn ranges_reach_the_ends_of_their_type(ends: [u8; 2] = [[0, 255], [250, 255], [0, 0], [5, 4], [255, 255], [3, 40]]) -> [u32; 8] {
        let [a, b] = ends;
        let mut hashes = [0u32; 8];
        let mut note = |slot: usize, i: u8| hashes[slot] = hashes[slot].wrapping_mul(31).wrapping_add(i as u32 + 1);
        for i in a..b { note(0, i); }
        for i in a..=b { note(1, i); }
        for i in (a..b).rev() { note(2, i); }
        for i in (a..=b).rev() { note(3, i); }
        for i in (a..=b).step_by(100) { note(4, i); }
        for i in (a..b).rev().step_by(7) { note(5, i); }
        for i in (a..=b).step_by(7).rev() { note(6, i); }
        for i in (a..b).step_by(300).rev().rev() { note(7, i); }
        hashes
    }

    fn signed_ranges(ends: [i8; 2] = [[-128, 127], [-3, 2], [2, -3]]) -> [i32; 3] {
        let [a, b] = ends;
        [(a..=b).rev().map(|i| i as i32).sum(), (a..b).len() as i32, (a..b).skip(2).step_by(3).fold(0, |all, i| all * 3 % 1009 + i as i32)]
    }

    fn the_body_cannot_change_the_bounds(n: usize = [4]) -> usize {
        let (mut end, mut rounds) = (n, 0);
        for mut i in 0..end {
            end += 1;
            i += 10;
            rounds += i;
        }
        rounds + end
    }

    fn zip_enumerate_and_friends(n: usize = [0, 2, 7]) -> [i32; 4] {
        let (mut copy, mut weighted) = (DIGITS, 0);
        for (i, (target, &source)) in copy.iter_mut().skip(1).zip(DIGITS[..n].iter().rev()).enumerate() {
            *target += source * i as i32;
        }
        for (value, weight) in copy.into_iter().zip(1..).take(n + 1) { weighted += value * weight; }
        for value in &mut copy { *value -= 1; }
        let mut total = 0;
        for value in &copy { total += value; }
        [weighted, total, copy[2], copy[6]]
    }

    fn chunks_and_windows(size: usize = [1, 2, 3, 7, 8]) -> [i32; 4] {
        let mut copy = DIGITS;
        for (number, chunk) in copy.chunks_mut(size).enumerate() { chunk[chunk.len() - 1] += number as i32; }
        for chunk in copy.chunks_exact_mut(size) { chunk.reverse(); }
        [
            copy.chunks_exact(size).map(|chunk| chunk[0]).sum(),
            copy.chunks(size).rev().fold(0, |all, chunk| all * 2 + chunk.iter().sum::<i32>()),
            copy.windows(size).filter(|window| window[0] < window[size - 1]).count() as i32,
            copy[3],
        ]
    }

    fn consumers(n: usize = [0, 3, 7]) -> [i32; 8] {
        let digits = &DIGITS[..n];
        let mut seen = 0;
        digits.iter().take_while(|&&digit| digit < 9).enumerate().for_each(|(i, digit)| seen += i as i32 * digit);
        [
            digits.iter().product(),
            digits.iter().any(|&digit| digit == 5) as i32,
            digits.iter().all(|digit| *digit < 5) as i32,
            digits.iter().position(|&digit| digit == 4).map_or(-1, |at| at as i32),
            digits.iter().copied().min().unwrap_or(-1),
            *digits.iter().max().unwrap_or(&-1),
            digits.iter().enumerate().map(|(i, &digit)| (digit, i)).min().map_or(-1, |least| least.1 as i32),
            seen + (2..5).contains(&n) as i32,
        ]
    }

    fn searches_and_reductions(n: usize = [0, 2, 7]) -> [i32; 5] {
        let digits = &DIGITS[..n];
        let mut dot = 0;
        for (weight, digit) in std::iter::zip(1.., digits) { dot += weight * digit; }
        [
            digits.iter().copied().reduce(|all, digit| all * 3 - digit).unwrap_or_default(),
            *digits.iter().find(|&&digit| digit > 3).unwrap_or(&-1),
            digits.iter().filter(|&&digit| digit < 9).last().map_or(-1, |&digit| digit),
            std::array::from_fn::<_, 4, _>(|i| { dot += 1; dot * i as i32 })[3],
            dot,
        ]
    }

    fn a_closure_sees_the_items_that_rust_gives_it(n: usize = [0, 2, 7]) -> [i32; 4] {
        let mut seen = 0i32;
        let mut note = |&digit: &i32| { seen = seen.wrapping_mul(7).wrapping_add(digit); seen };
        let reversed = DIGITS[..n].iter().map(|digit| note(digit)).filter(|mapped| mapped % 2 == 1).rev().fold(0, |all, x| all ^ x);
        let taken = DIGITS.iter().map(|digit| note(digit)).enumerate().take(n).fold(0, |all, (i, x)| all ^ x ^ i as i32);
        let zipped = (1..4).zip(DIGITS[..n].iter().map(|digit| note(digit))).fold(0, |all, (i, x)| all ^ x ^ i);
        [reversed, taken, zipped, seen]
    }

    fn an_iterator_is_used_again(n: usize = [0, 5]) -> [i32; 3] {
        let (mine, digits) = ((1..n as i32).step_by(2), DIGITS[..n].iter());
        let again = || mine.clone();
        let total: i32 = mine.clone().sum();
        [total, again().map(|i| i * i).sum::<i32>() + again().sum::<i32>(), digits.clone().sum::<i32>() + digits.count() as i32]
    }

    fn a_float_sum_keeps_its_order_and_sign(x: f32 = [0.0, -0.0, 1e8]) -> [u32; 2] {
        [[x, x * 1e-8, -x].iter().sum::<f32>().to_bits(), [x, x].into_iter().fold(f32::MIN, f32::max).to_bits()]
    }
}

same_as_rust! {
    fn counting_after_closures(n: usize = [0, 1, 2, 3, 9]) -> [i32; 10] {
        let hash = |all: i32, digit: i32| all * 10 + digit;
        let odd = DIGITS.into_iter().filter(|digit| digit % 2 == 1);
        [
            odd.clone().take(n).fold(0, hash),
            odd.clone().skip(n).fold(0, hash),
            odd.clone().step_by(n + 1).fold(0, hash),
            odd.clone().take(4).skip(n).take(2).fold(0, hash),
            odd.clone().skip(1).step_by(2).take(n).enumerate().fold(0, |all, (at, digit)| all * 10 + at as i32 + digit),
            odd.clone().nth(n).unwrap_or(-1),
            DIGITS.iter().nth(n).copied().unwrap_or(-1),
            DIGITS.into_iter().skip_while(|&digit| digit <= n as i32 + 1).fold(0, hash),
            DIGITS.into_iter().filter_map(|digit| (digit as usize).checked_sub(n)).rev().fold(0, |all, left| all * 10 + left as i32),
            DIGITS.into_iter().take_while(|&digit| digit < 9).take(n).fold(0, hash),
        ]
    }

    fn closures_see_the_items_that_rust_shows_them(n: usize = [0, 1, 2, 9]) -> [u32; 4] {
        let (mut a, mut b, mut c, mut d) = (0, 0, 0, 0);
        for _ in (0..8u32).filter(|i| { a += 1; i % 3 == 0 }).take(n) {}
        for _ in (0..8u32).map(|i| { b += 1; i }).skip(2).take(n) {}
        for _ in (0..8u32).filter(|i| { c += 1; *i > 0 }).step_by(3).take(n) {}
        for _ in (0..8u32).skip_while(|i| { d += 1; *i < n as u32 }) {}
        [a, b, c, d]
    }

    fn searching_slices(x: i32 = [-1, 1, 2, 4, 9, 10]) -> [usize; 5] {
        let sorted = [1, 1, 2, 3, 4, 5, 9];
        let (middle, none) = (2..6, 3..3);
        let all = &sorted[..];
        [
            sorted.contains(&x) as usize,
            all[middle.clone()].contains(&x) as usize,
            sorted.partition_point(|&digit| digit <= x),
            all[middle].partition_point(|digit| *digit < x),
            all[none].partition_point(|digit| *digit < x),
        ]
    }
}
