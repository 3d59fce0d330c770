//! A closure captures each variable by value, by reference or by reborrow as in Rust, also once it is copied or moved.

const INPUTS: [u32; 3] = [1, 2, 7];

same_as_rust! {
    fn a_closure_in_a_tuple_is_copied_with_it(x: u32 = INPUTS) -> [u32; 5] {
        let mut count = x;
        let pair = (move || { count += 1; count }, 0u32);
        let (mut first, mut second) = (pair, pair);
        let (mut third, _) = pair;
        let nested = (Some(first), second);
        [(first.0)(), (second.0)(), third(), nested.0.map_or(0, |(mut it, _)| it()), { let mut it = nested.1; (it.0)() }]
    }

    fn a_pattern_copies_a_closure(x: u32 = INPUTS) -> [u32; 4] {
        let mut count = x;
        let mut next = move || { count += 1; count };
        let by_match = match next { mut copy if x > 0 => copy() + copy(), _ => 0 };
        let &(mut by_reference) = &next;
        let mut from_option = Some(&next).copied().unwrap();
        [by_match, by_reference(), from_option(), next()]
    }

    fn a_closure_keeps_the_referent_that_it_was_made_with(x: u32 = INPUTS) -> [u32; 3] {
        let (low, high) = ([x, 2], [10 * x, 20]);
        let (mut a, mut b) = (x, 100);
        let (mut row, mut target) = (&low, &mut a);
        let first = || row[0];
        let mut bump = || *target += 1;
        row = &high;
        target = &mut b;
        bump();
        *target += first() + row[1];
        [first(), a, b]
    }

    fn a_closure_that_uses_up_a_variable_takes_it_along(x: u32 = INPUTS) -> [u32; 2] {
        let (mut range, mut pair) = (0..x, (x, 1..3u32));
        let total = || range.sum::<u32>();
        let whole = || { let taken = pair; taken.0 + taken.1.end };
        (range, pair) = (5..7, (100, 0..50));
        [total() + 100 * range.sum::<u32>(), whole() + 1000 * pair.0]
    }

    fn a_closure_shares_what_it_assigns(x: u32 = INPUTS) -> [u32; 3] {
        let (low, high) = ([x, 2], [10 * x, 20]);
        let (mut row, mut range) = (&low, 0..x);
        let mut advance = || {
            let before = row[0];
            row = &high;
            range.end += 1;
            before + u32::from(range == (0..2))
        };
        [advance() + advance(), row[1], range.end]
    }

    fn a_move_closure_assigns_its_own_reference(x: u32 = INPUTS) -> [u32; 3] {
        let numbers = [x, 2, 3];
        let mut rest = &numbers[..];
        let mut pop = move || {
            let first = rest[0];
            rest = &rest[1..];
            first
        };
        let mut copy = pop;
        [10 * pop() + pop(), copy(), rest.len() as u32]
    }
}

same_as_rust! {
    fn a_cloned_closure_has_its_own_iterator(x: u32 = INPUTS) -> [u32; 2] {
        let mut count = x;
        let items = (0..2u32).map(move |_| { count += 1; count });
        let total = move || items.sum::<u32>();
        let again = total.clone();
        [again(), total()]
    }

    fn a_closure_copies_a_reference_that_was_coerced(x: u32 = INPUTS) -> u32 {
        let mut cell = x;
        let seen: &u32 = &mut cell;
        let mut pair = (seen, 0u32);
        let mut count = || { pair.1 += 1; let copy = pair; copy.1 };
        count() + pair.1
    }
}

same_as_rust! {
    fn a_pattern_that_copies_leaves_the_variable_shared(x: u32 = INPUTS) -> [u32; 4] {
        let mut pending = Some((0..3u32, x));
        let mut take = || if let Some((_, number)) = pending { pending = None; number } else { 0 };
        let taken = take();
        let mut pair = (0..3u32, x);
        let mut bump = || { pair.1 += 10; let read = move || { let (_, number) = pair; number }; read() };
        [taken, pending.is_some() as u32, bump(), pair.1]
    }

    fn a_comparison_only_borrows(x: u32 = INPUTS) -> [u32; 2] {
        let (mut first, mut second) = (x, 2u32);
        let (mut left, right) = ((&mut first, 0u32), (&mut second, 5u32));
        let mut is_less = || { left.1 += 10; left.cmp(&right).is_lt() };
        [is_less() as u32, left.1]
    }

    fn a_closure_keeps_what_it_sees_through_two_references(x: u32 = INPUTS) -> [u32; 3] {
        let (first, second, third) = (x, 50, 60);
        let mut inner = &first;
        let outer = &mut inner;
        let read = || **outer;
        *outer = &second;
        let (before, after) = (read(), **outer);
        let mut assign = || *outer = &third;
        assign();
        [before, after, *inner]
    }

    fn a_closure_moves_one_that_cannot_be_copied(x: u32 = INPUTS) -> [u32; 2] {
        let mut range = 0..x;
        let mut grow = move || { range.end += 1; range.clone().count() as u32 };
        let twice = || { grow(); let mut own = grow; own() };
        let again = twice.clone();
        [again(), twice()]
    }

    fn a_ref_parameter_refers_to_a_copy(x: u32 = INPUTS) -> [u32; 2] {
        let mut row = [x, 1];
        let first_before = |ref copy: [u32; 2], same: &mut [u32; 2]| { same[0] = 50; copy[0] };
        [first_before(row, &mut row), row[0]]
    }
}
