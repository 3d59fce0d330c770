//! Runs one body as plain Rust and as device code.

use warpsmith::Result;

/// Makes tests of each `fn name(x: T = [inputs]) -> R { .. }`: as device code it must give what plain Rust gives.
macro_rules! same_as_rust {
    ($(fn $name:ident($x:ident: $ty:ty = $inputs:expr) -> $result:ty $body:block)*) => {$(
        testkit::on_each_back_end! {
            fn $name(dev: &warpsmith::Device) -> warpsmith::Result<()> {
                // The bodies try out syntax, which is not always the plainest way to say a thing.
                #[allow(clippy::all)]
                fn plain($x: $ty) -> $result $body

                #[warpsmith::device]
                fn lowered($x: $ty) -> $result $body

                #[warpsmith::kernel(block = 1)]
                fn each(inputs: &[$ty], results: &mut [$result]) {
                    let i = warpsmith::thread::global_idx().x;
                    results[i] = lowered(inputs[i]);
                }

                let inputs: &[$ty] = &$inputs;
                let mut results = dev.zeros(inputs.len())?;
                each(&dev.upload(inputs)?, &mut results).grid(inputs.len()).run(dev)?;
                assert_eq!(results.to_vec()?, inputs.iter().map(|&input| plain(input)).collect::<Vec<_>>());
                Ok(())
            }
        }
    )*};
}

/// Makes tests of each function: one thread runs its body as a kernel, and `out` must then equal `$expected`.
macro_rules! gives {
    ($(fn $name:ident($out:ident: &mut [$ty:ty]) = $expected:expr, $body:block)*) => {$(
        testkit::on_each_back_end! {
            fn $name(dev: &warpsmith::Device) -> warpsmith::Result<()> {
                #[warpsmith::kernel(block = 1)]
                fn kernel($out: &mut [$ty]) $body

                let expected: &[$ty] = &$expected;
                let mut out = dev.zeros(expected.len())?;
                kernel(&mut out).grid(1).run(dev)?;
                assert_eq!(out.to_vec()?, expected);
                Ok(())
            }
        }
    )*};
}

/// Each `name: "words", |x| value;` is a kernel whose launch on the simulator fails with these words. `x` is a `u32` 1.
macro_rules! fails {
    ($($name:ident: $words:expr, |$x:ident| $value:expr;)*) => {$(
        #[test]
        fn $name() {
            #[warpsmith::kernel(block = 1)]
            fn kernel($x: u32) {
                let _value = $value;
            }

            crate::harness::assert_fails(kernel(1).grid(1).run(&warpsmith::Device::simulator()), &[$words]);
        }
    )*};
}

#[track_caller]
pub fn assert_fails(outcome: Result<()>, parts: &[&str]) {
    let message = outcome.expect_err("the launch should fail").to_string();
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}
