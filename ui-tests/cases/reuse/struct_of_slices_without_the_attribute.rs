use warpsmith::prelude::*;

struct Rows<'a> {
    data: &'a [f32],
}

#[device]
fn first(rows: Rows<'_>) -> f32 { //~ `Rows<'_>` | #[device]
    rows.data[0]
}

fn main() {}
