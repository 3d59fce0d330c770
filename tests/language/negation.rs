//! The negation of `MIN` wraps, however it is written. NVRTC 13.0 gets the plain C for these wrong.

same_as_rust! {
    fn in_16_bits(x: i16 = [i16::MIN, -5, 0, i16::MAX]) -> [i64; 6] {
        let mut from_zero = 0i16;
        from_zero = from_zero.wrapping_sub(x);
        [
            x.wrapping_neg() as i64,
            x.wrapping_mul(-1) as i64,
            from_zero as i64,
            (0 - x as i32) as i16 as i64,
            (x as u16).wrapping_neg() as i16 as i64,
            (!x).wrapping_add(1) as i64,
        ]
    }

    fn in_32_bits(x: i32 = [i32::MIN, -5, 0, i32::MAX]) -> [i32; 4] {
        let sizes = [x.wrapping_neg(), 0i32.wrapping_sub(x), x.wrapping_mul(-1), (x as u32).wrapping_neg() as i32];
        sizes.map(|negative| if (if x < 0 { negative } else { x }) >= 0 { 1 } else { 99 })
    }

    fn spelt_out(x: i32 = [i32::MIN, -5, 0, i32::MAX]) -> [i32; 5] {
        let (mut from_zero, mut bits, mut factor, sign) = (0i32, 0u32, 1i32, x >> 31);
        (from_zero, bits, factor) = (from_zero.wrapping_sub(x), bits.wrapping_sub(x as u32), factor - 2);
        let negatives = [(!x).wrapping_add(1), from_zero, bits as i32, x.wrapping_mul(factor)];
        let [a, b, c, d] = negatives.map(|negative| if x < 0 { negative } else { x });
        [a, b, c, d, (x ^ sign).wrapping_sub(sign)].map(|size| if size < 0 { 1 } else { 99 })
    }

    fn in_64_bits(x: i64 = [i64::MIN, -5, 0, i64::MAX]) -> [i64; 3] {
        [x.saturating_abs(), x.checked_abs().unwrap_or(99), x.overflowing_abs().1 as i64]
    }
}

#[warpsmith::kernel(block = 1)]
fn mark_size(out: &mut [i32]) {
    let x = out[0];
    let size = if x < 0 { (!x).wrapping_add(1) } else { x };
    out[0] = if size < 0 { 1 } else { 99 };
}

#[test]
#[ignore = "needs NVRTC"]
fn the_assembler_is_given_no_abs_that_could_wrap() -> warpsmith::Result<()> {
    let ptx = mark_size(&mut warpsmith::Device::simulator().zeros(1)?).grid(1).compile_for("sm_90")?.ptx;
    assert!(!ptx.contains("abs.s32") && ptx.contains("99"), "{ptx}");
    Ok(())
}
