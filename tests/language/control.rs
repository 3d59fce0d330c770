//! Branches, loops, labels and the order of evaluation.

same_as_rust! {
    fn labels_reach_outer_loops(n: i32 = [0, 1, 5, 9]) -> i32 {
        let mut total = 0;
        'rows: for row in 0..n {
            let mut col = 0;
            'cols: loop {
                col += 1;
                for k in 0..3 {
                    if k + col == 5 { continue 'rows; }
                    if row * col > 20 { break 'rows; }
                    if k == row { continue 'cols; }
                    total += k * col + row;
                }
            }
        }
        total
    }

    fn loops_and_blocks_break_with_values(n: u32 = [0, 1, 27]) -> [u32; 2] {
        let (mut rest, mut steps) = (n, 0);
        let (last, count) = loop {
            if rest <= 1 { break (rest, steps); }
            rest = if rest % 2 == 0 { rest / 2 } else { 3 * rest + 1 };
            steps += 1;
        };
        let class = 'class: {
            if count == 0 { break 'class 10; }
            if count > 100 { break 'class 20; }
            30
        };
        [last + class, count]
    }

    fn operands_are_evaluated_left_to_right(n: i32 = [1, 4]) -> [i32; 5] {
        let mut a = n;
        let sum = a + { a *= 10; a } + a;
        let pair = (a, { a += 1; a }, a);
        let mut list = [0; 3];
        let mut i = 0;
        list[{ i += 1; i }] = { i += 1; i as i32 * 7 } + i as i32;
        a += { a = 100; 1 };
        [sum, pair.0 - pair.1, pair.2, list[2] + list[1] * 1000, a]
    }

    fn the_right_side_runs_only_if_it_matters(n: i32 = [0, 1, 2, 3]) -> i32 {
        let mut log = 0;
        let both = n > 0 && { log += 1; n > 1 } && { log += 10; n > 2 };
        let either = n == 0 || { log += 100; n == 1 } || { log += 1000; return log; };
        while { log += 10_000; log < 30_000 } && n != 0 {}
        log + both as i32 * 2 + either as i32 * 4
    }

    fn a_variable_may_get_its_value_later(n: i32 = [-2, 0, 3]) -> i64 {
        let sign;
        let (low, mut high);
        if n < 0 { sign = -1; } else if n == 0 { return 7; } else { sign = 1; }
        (low, high) = (n as i64, 1 << 40);
        high += low;
        sign * high
    }

    fn let_chains_and_while_let(n: u8 = [0, 3, 200, 255]) -> u32 {
        let mut total = if let Some(a) = n.checked_add(1) && a > 2 && let Some(b) = a.checked_mul(2) { b as u32 } else { 1000 };
        let mut next = Some(n);
        while let Some(value) = next && value > 0 {
            total += value as u32;
            next = value.checked_sub(60);
        }
        total
    }

    fn question_mark_returns_none(n: u8 = [0, 10, 100, 250]) -> u8 {
        let twice_plus_ten = |n: u8| Some(n.checked_add(10)?.checked_mul(2)? + 1);
        twice_plus_ten(n).unwrap_or(0)
    }

    fn branches_give_arrays_and_tuples(n: i32 = [0, 1]) -> [i32; 3] {
        let (mut list, scale) = if n == 0 { ([1, 2, 3], 10) } else { ([n; 3], 100) };
        list[1] *= scale;
        list
    }

    fn a_cast_types_its_literal(n: i64 = [1]) -> [i64; 6] {
        [!0 as u8 as i64, -1 as i64 >> 40, 5_000_000_000 as i64 * n, { 200 } as u8 as i64, 2.9 as i64, (0.1 as f32).to_bits() as i64]
    }
}

#[warpsmith::device]
fn by_quotient(x: i32, divisor: i32) -> [i32; 2] {
    match x / divisor {
        7 | 9 if ({ [false, false] })[0] => {
            let Some(7..) = Some(usize::MIN) else { return [1, x] };
        }
        _ => {}
    }
    [-3, x]
}

#[warpsmith::kernel(block = 1)]
fn drops_the_result(x: i32, out: &mut [i32]) {
    by_quotient(x, out[0]);
    out[0] = x;
}

testkit::on_each_back_end! {
    fn a_condition_that_folds_late_leaves_only_its_checks(dev: &warpsmith::Device) -> warpsmith::Result<()> {
        let mut out = dev.upload(&[2])?;
        drops_the_result(0, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [0]);
        let error = drops_the_result(14, &mut out).grid(1).run(dev).and_then(|()| out.to_vec()).unwrap_err();
        assert!(error.to_string().contains("divide by zero"), "{error}");
        Ok(())
    }
}
