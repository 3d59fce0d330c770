use warpsmith::prelude::*;

#[kernel(block = 32)]
fn long(x: &[f32], out: &mut [f32]) {
    let mut part = shared::dynamic::<f32>();
    let t = thread::idx().x;
    let mut sum = 0.0;
    sum += x[t + 7].sqrt();
    sum += x[t + 8].sqrt();
    sum += x[t + 9].sqrt();
    sum += x[t + 10].sqrt();
    sum += x[t + 11].sqrt();
    sum += x[t + 12].sqrt();
    sum += x[t + 13].sqrt();
    sum += x[t + 14].sqrt();
    sum += x[t + 15].sqrt();
    sum += x[t + 16].sqrt();
    sum += x[t + 17].sqrt();
    sum += x[t + 18].sqrt();
    sum += x[t + 19].sqrt();
    sum += x[t + 20].sqrt();
    sum += x[t + 21].sqrt();
    sum += x[t + 22].sqrt();
    sum += x[t + 23].sqrt();
    sum += x[t + 24].sqrt();
    sum += x[t + 25].sqrt();
    sum += x[t + 26].sqrt();
    sum += x[t + 27].sqrt();
    sum += x[t + 28].sqrt();
    let extra = host(); //~ `host` is not a #[device] function
    part[t] = sum + extra;
    block::sync();
    out[t] += part[(t + 32) % 32];
    out[t] += part[(t + 33) % 32];
    out[t] += part[(t + 34) % 32];
    out[t] += part[(t + 35) % 32];
    out[t] += part[(t + 36) % 32];
    out[t] += part[(t + 37) % 32];
    out[t] += part[(t + 38) % 32];
}

fn host() -> f32 {
    1.0
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    long(&dev.zeros(64)?, &mut dev.zeros(32)?).grid(1).dynamic_shared(32).run(&dev)
}
