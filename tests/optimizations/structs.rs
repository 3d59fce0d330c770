//! Structs move in wide accesses where their slice is aligned, and field by field where it is not.

use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
    z: f32,
    mass: f32,
}

#[kernel(block = 4)]
fn gather(indices: &[u32], points: &[Point], out: &mut [f32]) {
    let i = thread::idx().x;
    let point = points[indices[i] as usize];
    out[i] = point.x + point.y * point.z;
}

#[kernel(block = 4)]
fn fall(points: &mut [Point]) {
    let point = &mut points[thread::idx().x];
    point.y -= point.mass;
    if point.y < 0.0 {
        point.x = -point.x;
    }
    point.z += 1.0;
}

/// Two threads share each point, and write a field each.
#[kernel(block = 8)]
fn share(points: &mut [Point]) {
    let (point, is_first) = (&mut points[thread::idx().x / 2], thread::idx().x % 2 == 0);
    if is_first {
        point.x += 1.0;
    }
    if !is_first {
        point.y += point.z;
    }
}

testkit::on_each_back_end! {
    fn points_at_any_offset_give_the_same_results(dev: &Device) -> Result<()> {
        let indices = dev.upload(&[3, 0, 0, 2])?;
        for offset in [0, 1, 4, 2] {
            let numbers = Vec::from_iter((0..24).map(|at| (at - offset as i32) as f32));
            let (mut all, mut out) = (dev.upload(&numbers)?, dev.zeros(4)?);
            gather(&indices, &all.slice(offset..offset + 16).cast(), &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [194.0, 2.0, 2.0, 98.0]);

            fall(&mut all.slice_mut(offset..offset + 16).cast_mut()).grid(1).run(dev)?;
            share(&mut all.slice_mut(offset..offset + 16).cast_mut()).grid(1).run(dev)?;
            let mut expected = numbers;
            for point in expected[offset..offset + 16].chunks_mut(4) {
                point.copy_from_slice(&[1.0 - point[0], point[2] - 1.0, point[2] + 1.0, point[3]]);
            }
            assert_eq!(all.to_vec()?, expected);
        }
        Ok(())
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn only_an_aligned_slice_gets_wide_accesses() -> Result<()> {
    let sim = Device::simulator();
    let (indices, mut all, mut out) = (sim.zeros(4)?, sim.zeros::<f32>(20)?, sim.zeros(4)?);
    for (offset, is_wide) in [(4, true), (1, false)] {
        let ptx = gather(&indices, &all.slice(offset..offset + 16).cast(), &mut out).grid(1).compile_for("sm_90")?.ptx;
        assert_eq!(ptx.contains("ld.global.nc.v4."), is_wide, "{ptx}");
        let applied = crate::kinds(fall(&mut all.slice_mut(offset..offset + 16).cast_mut()).grid(1));
        assert_eq!(applied.contains(&warpsmith::OptimizationKind::WholeElements), is_wide);
        let ptx = fall(&mut all.slice_mut(offset..offset + 16).cast_mut()).grid(1).compile_for("sm_90")?.ptx;
        assert_eq!([ptx.contains("ld.global.v4."), ptx.contains("st.global.v4.")], [is_wide; 2], "{ptx}");
    }
    let ptx = share(&mut sim.zeros(4)?).grid(1).compile_for("sm_90")?.ptx;
    assert!(!ptx.contains("st.global.v"), "{ptx}");
    Ok(())
}
