//! `WARPSMITH_OPTIMIZE_FOR`, which runs the code of a later card's optimiser on this card.

use super::{install_fake_driver, launch_once};
use crate::support::{Child, Folder, holds};

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn a_card_runs_what_nvrtc_optimized_for_a_later_one() {
    let mut child = Child::running(launch_once);
    let (_driver, cache) = (install_fake_driver(&mut child), Folder::new("cache"));
    holds(&child.with("WARPSMITH_CACHE", &cache.0).succeeds(), &["compiled `double", "image: CUBIN"]);
    child.with("WARPSMITH_OPTIMIZE_FOR", "sm_100");
    holds(&child.succeeds(), &["for compute_100", "image: PTX", "\n.target sm_90\n"]);
    holds(&child.succeeds(), &["cache hit", "\n.target sm_90\n"]);
    holds(&child.with("WARPSMITH_OPTIMIZE_FOR", "sm_80").succeeds(), &["for compute_80", "\n.target sm_80\n"]);
    holds(&child.with("WARPSMITH_OPTIMIZE_FOR", "").succeeds(), &["cache hit", "image: CUBIN"]);
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn an_optimizer_that_does_not_fit_is_an_error_that_names_the_setting() {
    let mut child = Child::running(launch_once);
    let _driver = install_fake_driver(&mut child);
    holds(&child.with("WARPSMITH_OPTIMIZE_FOR", "sm_42").output(), &["OPTIMIZE_FOR is `sm_42`", "sm_90, sm_100"]);
    let refused = child.with("WARPSMITH_OPTIMIZE_FOR", "sm_100").with("FAKE_ASSEMBLER", "218").output();
    holds(&refused, &["cannot assemble kernel `double", "the assembler's log", "OPTIMIZE_FOR is `sm_100`"]);
}
