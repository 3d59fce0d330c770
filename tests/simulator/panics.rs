//! Faults and panics in a program that is built with `panic = "abort"`.

use crate::marked;
use std::{fs, path::Path, process::Command};

#[test]
#[ignore = "needs Cargo"]
fn where_panics_abort_a_fault_is_returned_or_else_printed() {
    let (root, project) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")).join("aborting"));
    let (program, runtime) = (root.join("tests/simulator/aborting.rs"), root.join("runtime"));
    let manifest = format!(
        r#"package = {{ name = "aborting", edition = "2024" }}
        bin = [{{ name = "aborting", path = {program:?} }}]
        dependencies.warpsmith.path = {runtime:?}
        profile.dev = {{ panic = "abort", debug = false }}
        [workspace]"#
    );
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    let arguments = ["run", "--quiet", "--offline", "--target-dir", "target"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(project).output().unwrap();

    let [returned, printed] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(returned.ends_with("the len is 1 but the index is 3\nstill usable\n"), "{returned}{printed}");
    let line = marked!("aborting.rs", "divides");
    for part in ["kernel `divide` faulted at", line, "thread (2, 0, 0):\nattempt to divide by zero"] {
        assert!(printed.contains(part), "no {part:?} in: {printed}");
    }
}
