use warpsmith::prelude::*;

#[kernel]
fn wait() {
    let _later = async { 1 }; //~ `async`
}

fn main() {}
