//! The pairs and their harness, without a GPU.

use super::{Argument::*, twin::Twin, *};
use warpsmith::prelude::*;

#[test]
fn every_kernel_agrees_with_plain_rust() -> Result<()> {
    Selection::new(&[])?.perform(&Device::auto()?, Task::Check)
}

#[test]
#[ignore = "needs NVRTC"]
fn both_sides_compile_and_each_call_suits_its_twin() -> Result<()> {
    let folder = std::env::temp_dir().join(format!("warpsmith-pairs-{}", std::process::id()));
    let outcome = Selection::new(&[])?.write_sources(&folder);
    std::fs::remove_dir_all(folder)?;
    outcome
}

#[kernel(block = 1)]
fn write_one(x: &mut [f32]) {
    x[0] = 1.0;
}

fn expect(bench: &Bench, expected: f32) -> Result<Outcome> {
    let start = bench.device.zeros(1)?;
    let contest = bench.contest(&start, Call::new("write_one", 1, [Output])).tolerance(0.1);
    contest.run(|x, go| go(write_one(x).grid(1)), |_| expected)
}

#[test]
fn a_failing_pair_is_named_and_stops_no_other() -> Result<()> {
    let pairs = Selection(vec![
        &Pair { name: "wrong", cuda: "", run: |bench| expect(bench, 2.0) },
        &Pair { name: "panics", cuda: "", run: |_| panic!("on purpose") },
        &Pair { name: "right", cuda: "", run: |bench| expect(bench, 1.05) },
        &Pair { name: "nan", cuda: "", run: |bench| expect(bench, f32::NAN) },
    ]);
    let error = pairs.perform(&Device::auto()?, Task::Check).unwrap_err();
    assert_eq!(error.to_string(), "these pairs failed: wrong, panics, nan");
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn a_call_with_wrong_arguments_is_refused() -> Result<()> {
    // This loads NVRTC for the twin.
    write_one(&mut Device::simulator().zeros(1)?).grid(1).compile_for("sm_90")?;
    let twin = Twin::compile("KERNEL(32) set(OUT(float) x, float value) { *x = value; }", "sm_90")?;
    twin.check(&Call::new("set", 1, [Output, Float(1.0)]))?;
    assert!(twin.check(&Call::new("set", 1, [Output, Int(1)])).is_err());
    assert!(twin.check(&Call::new("set", 1, [Output])).is_err());
    assert!(twin.check(&Call::new("get", 1, [Output, Float(1.0)])).is_err());
    Ok(())
}

#[test]
fn names_select_pairs_and_groups() -> Result<()> {
    let Selection(pairs) = Selection::new(&["elementwise".into(), "csr".into()])?;
    assert_eq!(Vec::from_iter(pairs.iter().map(|pair| pair.name)), ["csr", "elementwise_f32", "elementwise_bf16"]);
    assert!(Selection::new(&["crs".into()]).is_err());
    Ok(())
}
