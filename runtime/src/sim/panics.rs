//! Turns a Rust panic in device code into a failure of the launch, without a word on stderr.

use super::machine;
use crate::ir::{Kernel, Location, Message};
use std::any::Any;
use std::panic;
use std::sync::Once;

/// Puts a hook in front of the program's own, which still gets every panic from outside a launch.
pub(super) fn install_hook() {
    static INSTALLED: Once = Once::new();
    // Where a panic aborts, its message is all that the user gets. A panicking thread may not change the hook.
    if cfg!(panic = "abort") || std::thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let at = info.location().map(|at| (at.file().to_string(), at.line(), at.column()));
            if machine::with(|machine| machine.panicked_at = at).is_none() {
                previous(info);
            }
        }));
    });
}

pub(super) fn message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("the kernel panicked").into()
}

/// Where `rust-src` is installed, rustc names its files instead.
pub(super) fn is_in_std(file: &str) -> bool {
    file.starts_with("/rustc/") || file.replace('\\', "/").contains("/lib/rustlib/src/rust/library/")
}

/// The line that can fail with `message`, if there is just one. Some of Rust's own panics do not tell their caller.
pub(super) fn only_site_of(kernel: &Kernel, message: &str) -> Option<Location> {
    let sites =
        kernel.sites.iter().filter(|site| matches!(site.message, Message::Text(text) if message.starts_with(text)));
    let mut places = sites.map(|site| site.at);
    places.next().filter(|first| places.all(|other| other == *first))
}
