//! The editor inside traits, `#[device]` types, closures that are arguments, and views.

use crate::session::Session;

const PROGRAM: &str = r#"use warpsmith::prelude::*;

#[device]
pub trait Monoid: DeviceCopy {
    const NEUTRAL: Self;

    fn combine(self, operand: Self) -> Self;

    fn doubled(self) -> Self {
        let twin = self;
        // IN A TRAIT
        self.combine(twin)
    }
}

#[device]
impl Monoid for f32 {
    const NEUTRAL: Self = 0.0;

    fn combine(self, addend: Self) -> Self {
        self + addend
    }
}

#[device]
pub struct Window<'a, Item> {
    cells: &'a [Item],
    begin: usize,
}

#[device]
pub enum Edge {
    Inside(usize),
    Past { excess: usize },
}

#[device]
impl<Item: Monoid> Window<'_, Item> {
    fn value_at(&self, edge: Edge, mut outside: impl FnMut(usize) -> Item) -> Item {
        // IN AN IMPL
        match edge {
            Edge::Inside(step) => self.cells[self.begin + step],
            Edge::Past { excess: distance } => outside(distance),
        }
    }
}

#[device]
impl<Item: Monoid> std::ops::Index<usize> for Window<'_, Item> {
    type Output = Item;

    fn index(&self, place: usize) -> &Item {
        &self.cells[place]
    }
}

#[kernel(block = 1)]
fn gather(source: &[f32], shifts: Option<&[f32]>, groups: [&[f32]; 2], mut matrix: NdViewMut<f32, 2>) {
    let sliding = Window { cells: source, begin: 1 };
    let halves = source.cast::<u16>();
    let lines = source.view([2, 2]).at(0);
    // IN A KERNEL
    let edges = sliding.value_at(Edge::Past { excess: 1 }, |beyond| groups[1][beyond]);
    matrix[[0, 0]] = edges.doubled() + sliding[0] + lines[0] + halves[0] as f32 + shifts.map_or(f32::NEUTRAL, |it| it[0]);
}

pub fn launch(dev: &Device, x: &Buffer<f32>, y: &mut Buffer<f32>) -> warpsmith::Result<()> {
    gather(x, None, [x, x], y.view_mut([2, 2])).grid(1).run(dev)
}
"#;

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_has_no_complaint_about_reusable_code() {
    for program in [PROGRAM, include_str!("../../../examples/quantized.rs")] {
        assert_eq!(Session::open(program).diagnostics(), []);
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_shows_types_in_reusable_code() {
    let mut session = Session::open(PROGRAM);
    let wrong = [
        ("let tw$in", "let twin: Self"),
        ("self + add$end", "addend: f32"),
        ("outside(dis$tance)", "distance: usize"),
        ("self.ce$lls[place]", "cells: &'a Mem<Item>"),
        ("let sli$ding", "Window<'_, f32>"),
        ("let hal$ves", "&Mem<u16>"),
        ("let li$nes", "NdView<'_, f32, 1>"),
        ("let ed$ges", "let edges: f32"),
        ("|bey$ond|", "beyond: usize"),
        ("edges.dou$bled", "fn doubled(self)"),
    ];
    let wrong =
        wrong.map(|(place, shown)| Some(session.hover(place)).filter(|it| !it.contains(shown)).map(|it| (place, it)));
    assert_eq!(Vec::from_iter(wrong.into_iter().flatten()), []);
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_goes_to_definitions_in_reusable_code() {
    let mut session = Session::open(PROGRAM);
    for (place, target) in [
        ("self.com$bine(twin)", "combine(self, operand"),
        ("combine(tw$in)", "twin = self"),
        ("edges.dou$bled", "doubled(self)"),
        ("self.be$gin + step", "begin: usize"),
        ("Edge::Ins$ide(step)", "Inside(usize)"),
        ("=> out$side(", "outside: impl"),
        ("sliding.val$ue_at", "value_at(&self"),
        ("= Win$dow {", "Window<'a"),
        ("impl Mon$oid", "Monoid: DeviceCopy"),
        ("mat$rix[[0, 0]]", "matrix: NdViewMut"),
    ] {
        let found = session.definitions(place);
        assert!(matches!(&found[..], [only] if only.starts_with(target)), "{place}: {found:?}");
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_renames_in_reusable_code() {
    let mut session = Session::open(PROGRAM);
    // Under any attribute macro, rust-analyzer renames a field or a variant only from a use.
    let places = "M$onoid N$EUTRAL c$ombine d$oubled t$win a$ddend W$indow .c$ells .b$egin E$dge ::I$nside o$utside \
                  v$alue_at s$hifts g$roups m$atrix b$eyond";
    let differences = places.split_whitespace().flat_map(|place| {
        let name = place.replace(['$', '.', ':'], "");
        let expected = session.text.replace(&name, "Renamed");
        let renamed = session.renamed(place, "Renamed");
        let lines = renamed.lines().zip(expected.lines());
        lines.filter(|(got, wanted)| got != wanted).map(|(got, _)| format!("{name}: {got}")).collect::<Vec<_>>()
    });
    assert_eq!(Vec::from_iter(differences), [""; 0]);
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_editor_completes_in_reusable_code() {
    for (mark, typed, wanted) in [
        ("// IN A TRAIT", "twin.$", "combine"),
        ("// IN AN IMPL", "self.$", "begin"),
        ("// IN AN IMPL", "Edge::$", "Inside"),
        ("// IN A KERNEL", "sliding.$", "value_at"),
        ("// IN A KERNEL", "matrix.$", "at_mut"),
        ("// IN A KERNEL", "source.$", "view_strided"),
    ] {
        let line = format!("{typed} // typing\n    block::sync();");
        let found = Session::open(&PROGRAM.replace(mark, &line.replace('$', ""))).completions(&line);
        assert!(found.iter().any(|name| name.starts_with(wanted)), "{typed}: {found:?}");
        assert!(!found.iter().any(|name| name.starts_with("__")), "{typed}: {found:?}");
    }
}
