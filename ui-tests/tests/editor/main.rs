//! Drives a real rust-analyzer, with edits that are never saved. Each test has `editor` in its name, for CI's filter.

mod reuse;
mod server;
mod session;

use session::Session;
use std::panic::{AssertUnwindSafe, catch_unwind};

const PROGRAM: &str = r#"use warpsmith::prelude::*;

const TILE: usize = 16;

#[constant]
static GAIN: f32 = 2.0;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Point {
    across: f32,
}

#[device]
impl Point {
    fn norm(&self) -> f32 {
        self.across.abs()
    }
}

#[device]
fn total<Number: Scalar>(values: &[Number], start: Number) -> Number {
    start + values[0]
}

#[kernel(block = TILE)]
fn blur<Real: Float>(#[specialize] radius: usize, width: usize, origin: Point, bias: Real, pixels: &mut [f32]) {
    let mut tile = shared::array::<f32>([TILE, radius]);
    let mut part = shared::dynamic::<Real>();
    let column = thread::idx().x;
    // HERE
    tile[[column, 0]] = origin.norm() * GAIN;
    part[column] += bias;
    assert!(column < width, "{column} is past {}", width);
    pixels[pixels.len() - 1] = total(&pixels[1..], tile[[0, 0]]);
}

pub fn launch(dev: &Device, image: &mut Buffer<f32>) -> warpsmith::Result<()> {
    let launch = blur(2, 64, Point { across: 1.0 }, 0.5, image);
    launch.grid(1).dynamic_shared(TILE).run(dev)
}
"#;

/// Lines to put in the kernel's body: an empty one, one that the macros refuse, and some that do not parse.
const STATES: [&str; 6] =
    ["", "let _bad = vec![0; 4];", "let half = ;", "let half = (1 2) +;", "if column { fn }", "let _ = #;"];

fn in_each_state(check: impl Fn(&mut Session)) {
    let fails = |state: &&str| {
        println!("with `{state}` in the body");
        let mut session = Session::open(&PROGRAM.replace("// HERE", &format!("{state}\n    // HERE")));
        catch_unwind(AssertUnwindSafe(|| check(&mut session))).is_err()
    };
    assert_eq!(STATES.into_iter().filter(fails).collect::<Vec<_>>(), [""; 0], "it fails with these in the body");
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_has_no_complaint_about_correct_code() {
    let tests =
        [include_str!("../../../tests/memory_spaces.rs"), include_str!("../../../examples/earth_mover/kernel.rs")];
    for program in [PROGRAM, include_str!("../../src/lib.rs")].into_iter().chain(tests) {
        assert_eq!(Session::open(program).diagnostics(), []);
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_underlines_a_run_time_size_until_it_is_mended() {
    let mut session = Session::open(PROGRAM);
    session.replace("[TILE, radius]", "width + 2");
    let [(place, message)] = &session.diagnostics()[..] else { panic!("{:?}", session.diagnostics()) };
    assert_eq!(place, "width + 2);");
    assert!(message.contains("must be a constant, but `width` is a parameter"), "{message}");
    assert!(message.contains("`#[specialize] width: usize`"), "{message}");
    assert!(message.contains("`shared::dynamic_array::<f32>(width + 2)`"), "{message}");
    assert!(session.hover("wi$dth + 2").contains("width: usize"));
    assert!(session.hover("mut ti$le").contains("Array1<f32>"));
    session.replace("width + 2", "[TILE, width + 2]");
    session.replace("width: usize", "#[specialize] width: usize");
    assert_eq!(session.diagnostics(), []);
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_underlines_a_size_that_the_launch_does_not_know() {
    let mut session = Session::open(PROGRAM);
    session.replace("array::<f32>([TILE, radius]", "dynamic_array::<f32>([width, thread::idx().y]");
    let [(place, message)] = &session.diagnostics()[..] else { panic!("{:?}", session.diagnostics()) };
    assert_eq!(place, "[width, thread::idx().y]);");
    assert!(message.contains("must be known at launch, but only a thread knows `thread::idx().y`"), "{message}");
    session.replace("thread::idx().y]", "pixels.len()]");
    assert_eq!(session.diagnostics(), []);
    assert!(session.hover("mut ti$le").contains("Array2<f32>"));
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_marks_only_the_line_of_a_mistake() {
    for (program, place, message) in [
        (include_str!("../../cases/spans/heap_type.rs"), "Vec::<f32>::new()", "needs a heap"),
        (include_str!("../../cases/spans/type_mismatch.rs"), "t; //~", "expected f32, found usize"),
        (include_str!("../../cases/signatures/vec_parameter.rs"), "&mut Vec<f32>", "an array is a slice"),
        (include_str!("../../cases/attributes/misspelt_specialize.rs"), "#[specialise]", "unknown attribute"),
    ] {
        let found = Session::open(program).diagnostics();
        assert!(matches!(&found[..], [(at, text)] if at.starts_with(place) && text.contains(message)), "{found:?}");
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_marks_a_broken_line_and_leaves_the_launch_alone() {
    for state in STATES {
        let found = Session::open(&PROGRAM.replace("// HERE", state)).diagnostics();
        let (_, launch) = PROGRAM.split_once("pub fn launch").unwrap();
        let is_in_launch = |place: &str| !state.ends_with(place) && launch.lines().any(|line| line.ends_with(place));
        assert!(!found.iter().any(|(place, _)| is_in_launch(place)), "{state}: {found:?}");
        assert_eq!(found.iter().any(|(place, _)| state.ends_with(place)), !state.is_empty(), "{state}: {found:?}");
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_shows_types_on_hover() {
    in_each_state(|session| {
        for (place, shown) in [
            ("let col$umn", "let column: usize"),
            ("ti$le[[column", "let mut tile: Array2<f32>"),
            ("pa$rt[column", "let mut part: Array1<Real>"),
            ("+= bi$as", "bias: Real"),
            ("* GA$IN", "static GAIN"),
            ("origin.no$rm", "fn norm(&self)"),
            ("thread::i$dx", "fn idx()"),
        ] {
            let hover = session.hover(place);
            assert!(hover.contains(shown) && !hover.contains("__"), "{place}: {hover}");
        }
    });
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_goes_to_the_one_definition() {
    in_each_state(|session| {
        for (place, target) in [
            ("part[col$umn]", "column = thread"),
            ("< wi$dth", "width: usize"),
            ("&pix$els[1..]", "pixels: &mut [f32]"),
            ("val$ues[0]", "values: &[Number]"),
            ("= to$tal(", "total<Number"),
            ("origin.no$rm", "norm(&self)"),
            ("[TI$LE, radius", "TILE: usize"),
            ("block = TI$LE", "TILE: usize"),
            ("origin: Po$int", "Point {"),
            ("bias: Re$al", "Real: Float"),
            ("pixels.l$en", "mem.rs"),
            ("= bl$ur(", "blur<Real"),
        ] {
            let found = session.definitions(place);
            assert!(matches!(&found[..], [only] if only.starts_with(target)), "{place}: {found:?}");
        }
    });
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_renames_every_use_and_nothing_else() {
    in_each_state(|session| {
        let names =
            ["column", "width", "pixels", "values", "total", "norm", "TILE", "Real", "Number", "across", "origin"];
        let differences = names.map(|name| {
            let expected = session.text.replace(name, "Renamed");
            let renamed = session.renamed(&format!("{}${}", &name[..1], &name[1..]), "Renamed");
            let lines = renamed.lines().zip(expected.lines());
            lines.filter(|(got, wanted)| got != wanted).map(|(got, _)| format!("{name}: {got}")).collect::<Vec<_>>()
        });
        assert_eq!(differences.concat(), [""; 0]);
    });
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_completes_paths_methods_and_variables() {
    for (typed, wanted) in [
        ("shared::$", "dynamic_2d"),
        ("let more = shared::dy$", "dynamic_2d"),
        ("tile.$", "row_mut"),
        ("pixels.ato$", "atomic_add"),
        ("thread::idx().$", "y"),
        ("let _ = local::array::<f32>(width * rad$);", "radius"),
        ("if origin.$ {}", "across"),
    ] {
        in_each_state(|session| {
            let line = format!("{typed} // typing\n    block::sync();");
            session.replace("// HERE", &line.replace('$', ""));
            let found = session.completions(&line);
            assert!(found.iter().any(|name| name == wanted), "{typed}: {found:?}");
            assert!(!found.iter().any(|name| name.starts_with("__") || name == "declare"), "{typed}: {found:?}");
        });
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_shows_the_parameters_at_a_call() {
    in_each_state(|session| {
        let label = session.signature("blur(2, $64");
        assert!(label.contains("(radius: usize, width: usize, origin: Point, bias: "), "{label}");
        assert!(label.contains("pixels: &"), "{label}");
        let label = session.signature("total($&pixels");
        assert!(label.contains("(values: &") && label.contains("start: "), "{label}");
    });
}
