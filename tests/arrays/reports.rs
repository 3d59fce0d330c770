//! The map of shared memory in a report, and the occupancy.

use crate::overlays::{filling, phases};
use warpsmith::cudarc::driver::{CudaContext, sys::CUfunction_attribute as Attribute};
use warpsmith::cudarc::nvrtc::Ptx;
use warpsmith::{OccupancyLimit, Report, Result, prelude::*};

#[kernel(block = 256)]
fn three_arrays(len: usize, x: &mut [f32]) {
    let (unused, mut kept, t) = (shared::array::<u8>(100), shared::array::<f32>(256), thread::idx().x);
    kept[t] = x[t];
    let mut early = shared::array::<f32>([32, 256]);
    early[[31, t]] = x[t + unused.len()];
    block::sync();
    let value = early[[31, 255 - t]];
    block::sync();
    let mut late = shared::dynamic_array::<f32>(len);
    late[t] = value;
    block::sync();
    x[t] = late[255 - t] + kept[255 - t];
}

fn report_of_three(len: usize, architecture: &str) -> Result<Report> {
    three_arrays(len, &mut Device::simulator().zeros(356)?).grid(1).compile_for(architecture)
}

#[test]
#[ignore = "needs NVRTC"]
fn a_report_shows_where_each_array_lies() -> Result<()> {
    let report = report_of_three(4096, "sm_90")?;
    let map = report.shared_arrays.iter().map(|it| (&*it.name, it.line, it.offset, it.bytes, &it.shares_with[..]));
    let expected = [("kept", 10, 0, 1024, &[][..]), ("early", 12, 1024, 32768, &[2]), ("late", 17, 1024, 16384, &[1])];
    assert_eq!((Vec::from_iter(map), report.shared_bytes), (expected.to_vec(), 33792));
    let text = "\
shared memory: 33792 bytes at the peak
                              offset   bytes
  [#.......................]       0    1024  `kept` at tests/arrays/reports.rs:10
  [########################]    1024   32768  `early` at tests/arrays/reports.rs:12, shares with `late` (line 17)
  [############............]    1024   16384  `late` at tests/arrays/reports.rs:17, shares with `early` (line 12)
occupancy:     75%: 6 blocks on a multiprocessor, limited by shared memory
";
    assert!(report.to_string().contains(text), "{report}");
    assert_eq!(report_of_three(20_000, "sm_90")?.shared_bytes, 81_024);
    let on_a_t4 = report_of_three(256, "sm_75")?.occupancy.unwrap();
    assert_eq!((on_a_t4.blocks, on_a_t4.limited_by), (1, OccupancyLimit::SharedMemory));
    assert!(report_of_three(256, "sm_87")?.occupancy.is_none());
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_driver_gives_the_same_peak_and_occupancy_on_a_gpu() -> Result<()> {
    let (context, dev) = (CudaContext::new(0)?, Device::cuda(0)?);
    let (major, minor) = dev.properties().compute_capability;
    let (architecture, mut out) = (format!("sm_{major}{minor}"), dev.zeros(64)?);
    let mut reports = vec![(64, 0, filling(64, &mut out).grid(1).compile_for(&architecture)?)];
    for len in [64, 45_000] {
        reports.push((64, 0, phases(0, len, true, &mut out).grid(1).compile_for(&architecture)?));
    }
    for len in (256..57_000).step_by(997) {
        reports.push((256, 1024, report_of_three(len, &architecture)?));
    }
    for (threads, static_bytes, report) in reports {
        let function = context.load_module(Ptx::from_src(&report.ptx))?.load_function(report.kernel)?;
        assert_eq!(function.shared_size_bytes()? as usize, static_bytes, "{report}");
        let dynamic = report.shared_bytes - static_bytes;
        function.set_attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic as i32)?;
        let blocks = function.occupancy_max_active_blocks_per_multiprocessor(threads, dynamic, None)?;
        assert_eq!(report.occupancy.map(|it| it.blocks), Some(blocks as usize), "{report}");
    }
    Ok(())
}
