use warpsmith::prelude::*;

#[kernel(block = 1)]
fn deep(out: &mut [u32]) {
    out[0] = ((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((1)))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))); //~ brackets nest over 100 deep
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    deep(&mut dev.zeros(1)?).grid(1).run(&dev)
}
