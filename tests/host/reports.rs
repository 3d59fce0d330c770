//! `.compile_for()`: the resources and the checks that a report lists, and the options that reach NVRTC.

use crate::support::{add, double, fails_with, holds, keep_alive};
use warpsmith::{Result, prelude::*};

const GATHER_LINE: u32 = line!() + 7;
#[kernel(block = 32)]
fn gather(#[constant] weights: &[f32], x: &[f32], from: &[usize], out: &mut [f32]) {
    let mut staged = shared::dynamic::<f32>();
    let (mut tile, t) = (shared::array::<f32>(32), thread::idx().x);
    tile[t] = weights[t % weights.len()];
    let index = from[t];
    staged[t] = x[index];
    block::sync();
    out[t] = tile[31 - t] * staged[31 - t];
}

#[test]
#[ignore = "needs NVRTC"]
fn a_report_gives_the_resources_and_each_check_that_is_left() -> Result<()> {
    let sim = Device::simulator();
    let (x, from, mut out) = (sim.zeros(5)?, sim.zeros(32)?, sim.zeros(32)?);
    let report = gather(&[1.0, 2.0, 3.0], &x, &from, &mut out).grid(1).dynamic_shared(40).compile_for("sm_90")?;
    assert!((8..=32).contains(&report.registers), "{report}");
    assert_eq!((report.shared_bytes, report.local_bytes, report.checks_left), (128 + 160, 0, 1), "{report}");
    holds(&report.to_string(), &["`gather`", "sm_90", &format!("reports.rs:{GATHER_LINE}:"), "`x`"]);
    holds(&report.ptx, &["ld.const", ".target sm_90"]);
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn the_checks_left_depend_on_the_launch() -> Result<()> {
    let sim = Device::simulator();
    let left = |len| Ok(add(&sim.zeros(len)?, &mut sim.zeros(100)?).threads(100).compile_for("sm_75")?.checks_left);
    assert_eq!([100, 99].map(left), [Result::<usize>::Ok(0), Ok(1)]);
    Ok(())
}

/// Keeps more values alive than the 64 registers that each of 1,024 threads can have.
#[kernel(block = 1024)]
pub fn hungry(rounds: usize, out: &mut [u32]) {
    keep_alive::<100>(rounds, out);
}

#[test]
fn a_full_block_that_wants_too_many_registers_runs() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(1024)?;
    hungry(1, &mut out).grid(1).run(&dev)?;
    let expected = |t: u32| (t + 99).wrapping_mul(((t + 36) * ((t + 73) | 1)) | 1);
    assert_eq!(out.to_vec()?, (0..1024).map(expected).collect::<Vec<_>>());
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn a_report_shows_spills() -> Result<()> {
    let report = hungry(1, &mut Device::simulator().zeros(1024)?).grid(1).compile_for("sm_90")?;
    assert!(report.registers <= 64 && report.spill_store_bytes > 0 && report.local_bytes > 0, "{report}");
    Ok(())
}

macro_rules! multiply_add {
    ($name:ident $(, $option:ident)?) => {
        #[kernel(block = 1 $(, $option)?)]
        fn $name(x: &mut [f32]) {
            x[0] = (x[1] * x[2] + x[3]) / x[4];
        }
    };
}

multiply_add!(exact);
multiply_add!(fused, fma);
multiply_add!(fast, fast_math);

#[test]
#[ignore = "needs NVRTC"]
fn a_kernel_chooses_how_freely_floats_are_treated() -> Result<()> {
    let mut x = Device::simulator().zeros(5)?;
    let freedom = |report: warpsmith::Report| (report.ptx.contains("fma."), report.ptx.contains("div.approx"));
    assert_eq!(freedom(exact(&mut x).grid(1).compile_for("sm_80")?), (false, false));
    assert_eq!(freedom(fused(&mut x).grid(1).compile_for("sm_80")?), (true, false));
    assert_eq!(freedom(fast(&mut x).grid(1).compile_for("sm_80")?), (true, true));
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn an_architecture_that_nvrtc_lacks_is_an_error() -> Result<()> {
    let mut x = Device::simulator().zeros(1)?;
    fails_with(double(&mut x).grid(1).compile_for("sm_10"), &["NVRTC", "sm_10", "`double`"]);
    fails_with(double(&mut x).grid(1).compile_for("--help"), &["no architecture"]);
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_does_not_depend_on_the_callers_stack() {
    let chain: String = (0..300).map(|arm| format!("if (*x == {arm}) *x = {}; else ", arm * arm)).collect();
    for body in [format!("*x = {}*x;", "!".repeat(50_001)), format!("{chain}*x = 1;")] {
        let options = "// NVRTC options: --std=c++17 --generate-line-info --fmad=false";
        let dumped = format!("{options}\nextern \"C\" __global__ void deep(unsigned* x) {{ {body} }}");
        let compile = move || warpsmith::__private::compile_dump("deep", &dumped, "sm_90");
        std::thread::Builder::new().stack_size(256 << 10).spawn(compile).unwrap().join().unwrap().unwrap();
    }
}
