use warpsmith::__private::{Argument, Frame, Kernel, Ready, launch};

fn as_reference(frame: &Frame) {
    println!("{}", frame.value::<&u8>(0)); //~ unsafe
}

fn as_slices(frame: &Frame) {
    let first = frame.input::<u64>(0)[0]; //~ unsafe
    frame.output(0)[0] = first; //~ unsafe
}

fn main() {
    for body in [as_reference, as_slices] {
        let kernel = Kernel::new::<u8>("forged", || (), body, false);
        let _ = launch::<1, Ready>(kernel, [Argument::value(&8usize)]); //~ unsafe
    }
}
