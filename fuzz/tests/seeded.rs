//! The sets that CI runs.

use std::process::Command;

/// One test, since both runs write the same scratch crate.
#[test]
#[ignore = "needs a C++ compiler"]
fn the_first_programs_of_each_style_agree() {
    for style in [None, Some("--dense")] {
        let output = Command::new(env!("CARGO_BIN_EXE_fuzz")).args(style).output().expect("the fuzzer starts");
        let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success() && printed.contains("200 of 200 programs agree"), "{printed}{errors}");
    }
}
