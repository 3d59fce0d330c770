use warpsmith::prelude::*;

#[kernel]
fn stage(wanted: bool) {
    if wanted {
        struct Point; //~ further out
    }
}

fn main() {}
