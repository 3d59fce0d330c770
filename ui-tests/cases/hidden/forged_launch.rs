use warpsmith::__private::{Argument, KernelFunction, LaunchArguments, Ready, launch};

fn as_reference(frame: &LaunchArguments) {
    println!("{}", frame.reader().value::<&u8>()); //~ unsafe
}

fn as_slices(frame: &LaunchArguments) {
    let first = frame.reader().input::<u64>()[0]; //~ unsafe
    frame.reader().output()[0] = first; //~ unsafe
}

fn main() {
    for body in [as_reference, as_slices] {
        let kernel = KernelFunction::new::<u8>("forged", || (), body, false);
        let _ = launch::<1, Ready>(kernel, [Argument::value(&8usize)]); //~ unsafe
    }
}
