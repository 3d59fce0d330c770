use warpsmith::{kernel, local};

mod block {
    #[warpsmith::device]
    pub fn dim() -> warpsmith::Dim3 {
        warpsmith::thread::idx()
    }
}

#[kernel(block = 4)]
fn stage() {
    let _row = local::array::<f32>(block::dim().x); //~ #[device] code
}

fn main() {}
