//! Patterns and `match`.

const LIMIT: i32 = 100;

same_as_rust! {
    fn literals_ranges_constants_and_guards(n: i32 = [-9, -1, 0, 1, 2, 5, 6, 9, 10, 100, 101, i32::MAX]) -> i32 {
        match n {
            ..-1 => 1,
            -1 | 1 => 2,
            0 => 3,
            small @ 2..=5 => small * 10,
            6..10 if n % 2 == 0 => 4,
            other if other < 10 => other + 50,
            LIMIT => 5,
            i32::MAX => 6,
            _ => 7,
        }
    }

    fn tuples_and_alternatives_bind(n: u8 = [0, 1, 2, 3, 4, 5]) -> u8 {
        let mut tries = 0;
        let found = match (n % 3, n / 3, n > 3) {
            (0, x, _) | (x, 0, false) if { tries += 1; x > 0 } => x + 10,
            (x @ (1 | 2), _, true) | (_, x, false) => x + 20,
            (.., true) => 30,
        };
        found + 100 * tries
    }

    fn arrays_come_apart(list: [i16; 5] = [[1, 2, 3, 4, 5], [0, 9, 8, 7, 0]]) -> [i16; 3] {
        let [first, middle @ .., last] = list;
        match middle {
            [2, b, _] => [first, b, last],
            [.., c] if matches!(first, 0 | 1) => [c; 3],
            _ => middle,
        }
    }

    fn let_else_leaves(n: u32 = [0, 5]) -> u32 {
        let Some(less) = n.checked_sub(1) else { return 99 };
        let (1..10, doubled) = (less, less * 2) else { return 98 };
        doubled
    }

    fn assignments_destructure(n: i32 = [3]) -> [i32; 4] {
        let (mut a, mut b, mut list) = (n, 2, [10, 20, 30]);
        (a, b) = (b, a + b);
        [list[0], _, list[1]] = list;
        (list[2], .., a) = (a, 0, 0, b * 2);
        [a, b, list[0] + list[1], list[2]]
    }

    fn references_bind_by_reference(n: i32 = [0, 4]) -> [i32; 2] {
        let mut state = (n, (n > 0).then_some(n + 1));
        if let (count, Some(value)) = &mut state {
            *value += *count;
            *count = 50;
        }
        let &(ref count, value) = &state;
        [*count, value.unwrap_or(-1)]
    }

    fn options_nest_and_compare(n: i32 = [-1, 0, 1, 2]) -> [i32; 4] {
        let mut best = None;
        for candidate in [n, 1 - n, n * n] {
            best = match best {
                Some((value, count)) if value >= candidate => Some((value, count + 1)),
                _ => Some((candidate, 0)),
            };
        }
        let nested = if n < 0 { None } else { Some((n > 0).then(|| 10 / n)) };
        let depth = match nested { None => 0, Some(None) => 1, Some(Some(value)) => value };
        let (value, count) = best.unwrap();
        [value * 10 + count, depth, (nested == Some(None)) as i32, ((n, 1) < (1, n)) as i32 + 2 * (nested > Some(Some(5))) as i32]
    }

    fn option_methods(n: u8 = [0, 7, 200]) -> [u8; 6] {
        let half = n.checked_sub(5).map(|rest| rest / 2);
        [
            half.unwrap_or_else(|| 77),
            half.and_then(|half| half.checked_mul(3)).map_or(1, |tripled| tripled + 1),
            half.filter(|&half| half > 5).or(Some(9)).unwrap(),
            half.is_some_and(|half| half == 1) as u8,
            half.is_none_or(|half| half > 50) as u8,
            half.is_none() as u8,
        ]
    }
}

same_as_rust! {
    fn some_by_another_name_or_with_braces(x: u32 = [0, 2, 3]) -> [u32; 3] {
        use Option::Some as Just;
        let renamed = match (x.checked_sub(2), 0) {
            (None, _) => 2,
            (Just(rest), _) => rest + 10,
        };
        let braced = if let Some { 0: rest } = x.checked_sub(2) { rest + 20 } else { 3 };
        [renamed, braced, matches!(x.checked_sub(3), Just(_)) as u32]
    }

    fn a_reference_pattern_on_the_result_of_a_built_in(x: u32 = [0, 1, 2]) -> [bool; 2] {
        let twice = &&x;
        #[allow(suspicious_double_ref_op)]
        let cloned = twice.clone();
        [matches!((&x).max(&1u32), &1), matches!(cloned, &1)]
    }

    fn a_guard_changes_what_a_later_arm_binds(x: u32 = [0, 1, 2]) -> [u32; 2] {
        let (mut whole, mut pair) = (x, (x, x));
        let first = match whole {
            _ if { whole += 10; x == 1 } => 0,
            later => later,
        };
        let second = match pair {
            (key, _) if { pair.1 += 20; key == 1 } => key,
            (_, later) => later,
        };
        [first, second]
    }

    fn a_rest_in_parentheses_is_a_whole_tuple(x: u32 = [1]) -> u32 {
        let second;
        ((..), second, ..) = ((1u32, 2u32), x, 40u32, 50u32);
        second
    }
}

gives! {
    fn the_patterns_of_the_older_edition(out: &mut [[u32; 3]]) = [[7; 3]], {
        out[0] = edition_2021::parts_behind_a_reference(out[0][0] + 7);
    }
}
