use warpsmith::prelude::*;

#[kernel]
async fn wait() {} //~ `async` | .launch(

fn main() {}
