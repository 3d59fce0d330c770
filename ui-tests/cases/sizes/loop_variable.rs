use warpsmith::prelude::*;

#[kernel]
fn stage() {
    for level in 1..4 {
        let _row = local::array::<f32>(level); //~ `level` is a loop variable | const generic
    }
}

fn main() {}
