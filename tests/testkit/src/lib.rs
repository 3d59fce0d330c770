//! Runs warpsmith's generated CUDA C without a GPU, for tests.
//!
//! The host's C++ compiler (`CXX`, or else `c++`) compiles it with UBSan and AddressSanitizer, behind the headers in
//! `shim/`, which stand in for CUDA's built-ins. Lowering, the prover, the emitter and the reporting of faults are
//! those that a GPU gets.

mod compile;
mod grid;
pub mod library;
mod memory;
mod shadow;
mod stack;
#[cfg(test)]
mod tests;
mod thread;
mod translate;

use warpsmith::__private::{Execution, set_executor};
use warpsmith::Device;

/// A device whose launches run the generated C on the host. Undefined behaviour or a stray access fails the launch.
pub fn host_c() -> Device {
    let device = Device::simulator();
    set_executor(&device, |execution| {
        execute(execution).map_err(|problem| format!("{problem}\n\n{}", execution.source))
    });
    device
}

fn execute(execution: &Execution) -> Result<(), String> {
    let compiled = compile::compile(execution.source, execution.entry)?;
    let library = compiled.lock().map_err(|_| "an earlier launch of this kernel panicked")?;
    for (name, bytes) in execution.constants {
        // SAFETY: the source declares the constant with the size of `bytes`, and the lock keeps other launches away.
        unsafe { compile::symbol::<*mut u8>(&library, name)?.copy_from(bytes.as_ptr(), bytes.len()) };
    }
    let grid = grid::Grid {
        library: &library,
        arguments: execution.parameters.as_ptr(),
        memory: execution.memory,
        grid: execution.grid,
        block: execution.block,
        dynamic_shared_bytes: execution.dynamic_shared_bytes,
    };
    // SAFETY: these are the parameters that the driver would be given.
    unsafe { grid.run() }
}

/// Makes two tests of each function: `NAME::auto` on [`Device::auto`], and the ignored `NAME::host_c` on [`host_c`].
///
/// ```
/// use warpsmith::{Device, Result};
///
/// testkit::on_each_back_end! {
///     fn zeros_are_zero(dev: &Device) -> Result<()> {
///         assert_eq!(dev.zeros::<u8>(2)?.to_vec()?, [0, 0]);
///         Ok(())
///     }
/// }
/// # zeros_are_zero(&Device::simulator()).unwrap();
/// ```
#[macro_export]
macro_rules! on_each_back_end {
    ($($(#[$attribute:meta])* fn $name:ident($device:ident: $device_type:ty) -> $result:ty $body:block)*) => {$(
        $(#[$attribute])*
        fn $name($device: $device_type) -> $result $body

        #[cfg(test)]
        mod $name {
            #[test]
            fn auto() {
                $crate::expect_success(::warpsmith::Device::auto().and_then(|device| super::$name(&device)));
            }

            #[test]
            #[ignore = "needs a C++ compiler"]
            fn host_c() {
                $crate::expect_success(super::$name(&$crate::host_c()));
            }
        }
    )*};
}

/// Panics with the error's text, which reads better than its fields when it holds CUDA C.
#[doc(hidden)]
#[track_caller]
pub fn expect_success(result: warpsmith::Result<()>) {
    if let Err(error) = result {
        panic!("{error}");
    }
}
