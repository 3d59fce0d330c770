//! Runs the fuzzer's first programs of both kinds, as CI does. They share a folder, so they run one after the other.

use std::process::Command;

#[test]
#[ignore = "needs a C++ compiler"]
fn the_first_programs_agree() {
    for (options, count) in [(&[][..], 600), (&["--launches"], 60)] {
        let output = Command::new(env!("CARGO_BIN_EXE_fuzz")).args(options).output().expect("the fuzzer starts");
        let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(
            output.status.success() && printed.contains(&format!("all {count} programs agree")),
            "{printed}{errors}"
        );
    }
}
