//! The disk cache, as a second process finds it.

use super::{install_fake_driver, launch_once};
use crate::settings::run_the_version_asked_for;
use crate::support::{Child, Folder, holds};
use std::fs;

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn a_second_process_needs_no_nvrtc_unless_the_entry_is_damaged() {
    let mut child = Child::running(launch_once);
    let (_driver, cache) = (install_fake_driver(&mut child), Folder::new("cache"));
    let is_hit = |child: &mut Child| {
        let output = child.succeeds();
        assert_ne!(output.contains("cache hit: `double"), output.contains("loaded NVRTC"), "{output}");
        assert_eq!(output.contains("compiled `double"), output.contains("loaded NVRTC"), "{output}");
        output.contains("cache hit")
    };
    child.with("WARPSMITH_CACHE", "").with("XDG_CACHE_HOME", &cache.0);
    assert_eq!([is_hit(&mut child), is_hit(&mut child)], [false, true]);

    let entries = Folder(cache.0.join("warpsmith"));
    fs::write(&entries.files()[0], "damaged").unwrap();
    assert_eq!([is_hit(&mut child), is_hit(&mut child)], [false, true]);
    assert!(!is_hit(child.with("WARPSMITH_CACHE", "off")));
    assert!(!is_hit(child.with("WARPSMITH_CACHE", &entries.0).with("FAKE_ARCHITECTURE", "80")));
    assert_eq!(entries.files().len(), 2);
    assert!(!is_hit(child.with("WARPSMITH_CACHE_MIB", "0").with("FAKE_ARCHITECTURE", "86")));
    assert_eq!(entries.files().len(), 0);
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn kernels_of_one_name_and_line_have_their_own_entries() {
    let mut child = Child::running(run_the_version_asked_for);
    let (_driver, cache) = (install_fake_driver(&mut child), Folder::new("cache"));
    for version in ["before", "after", "before"] {
        holds(&child.with("WARPSMITH_CACHE", &cache.0).with("VERSION", version).succeeds(), &["image: CUBIN"]);
    }
    assert_eq!(cache.files().len(), 2);
}
