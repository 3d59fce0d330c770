use warpsmith::__private::ArraySite;
use warpsmith::prelude::*;

fn main() {
    let _of_another_type = shared::array::<bool>(1).declare(1, ArraySite::new(0, 0, "tile")); //~ unsafe
}
