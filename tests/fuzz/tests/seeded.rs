//! Runs the fuzzer's first 600 programs, as CI does.

use std::process::Command;

#[test]
#[ignore = "needs a C++ compiler"]
fn the_first_programs_agree() {
    let output = Command::new(env!("CARGO_BIN_EXE_fuzz")).output().expect("the fuzzer starts");
    let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && printed.contains("all 600 programs agree"), "{printed}{errors}");
}
