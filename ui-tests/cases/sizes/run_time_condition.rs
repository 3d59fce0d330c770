use warpsmith::prelude::*;

#[kernel]
fn stage(wide: bool) {
    let _row = local::array::<f32>(if wide { 8 } else { 4 }); //~ `#[specialize] wide: bool`
}

fn main() {}
