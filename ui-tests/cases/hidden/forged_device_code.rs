use warpsmith::__private::Site;
use warpsmith::prelude::*;

fn main() {
    let _of_another_type = shared::array::<bool>(1).declare(1, Site::new(0, 0, "tile")); //~ unsafe
}
