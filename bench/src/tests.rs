//! The benchmark's kernels at small sizes, which need no GPU.

use crate::data::{Inputs, Outputs, Sizes};
use crate::workloads::{Action, Workload};
use crate::{Result, checking, compiled};
use warpsmith::Device;

const SMALL: Sizes = Sizes { wide: 128, side: 128, blocks: 3, bins: 300, roots: 128 };

#[test]
fn every_kernel_agrees_with_plain_rust() -> Result<()> {
    let device = Device::auto()?;
    let inputs = Inputs::new(&device, SMALL)?;
    for workload in Workload::TEN.into_iter().chain([Workload::CorrelateSpecialized]) {
        checking::results(&device, workload, &inputs, |outputs| {
            Ok(workload.ours(&inputs, outputs, Action::Enqueue(&device))?)
        })?;
    }
    Ok(())
}

#[test]
fn a_kernel_that_does_nothing_is_caught() -> Result<()> {
    let device = Device::auto()?;
    let error = checking::results(&device, Workload::Gemv, &Inputs::new(&device, SMALL)?, |_| Ok(())).unwrap_err();
    assert!(error.to_string().starts_with("Gemv: result 0 is 0, not "), "{error}");
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn only_indices_from_data_stay_checked_and_no_array_leaves_the_registers() -> Result<()> {
    let device = Device::auto()?;
    let (inputs, mut outputs) = (Inputs::new(&device, SMALL)?, Outputs::zeros(&device, SMALL)?);
    for workload in Workload::TEN.into_iter().chain(Workload::SPECIALIZED) {
        let report = compiled(workload, &inputs, &mut outputs, "sm_90")?;
        let from_data = matches!(workload, Workload::Spmv | Workload::Histogram);
        assert_eq!((report.checks_left, report.local_bytes), (from_data.into(), 0), "{report}");
    }
    Ok(())
}
