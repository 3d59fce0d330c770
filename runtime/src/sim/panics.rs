//! Turns a Rust panic in device code into a failure of the launch, without a word on stderr unless it aborts.

use super::machine::{self, FailurePlace, Machine};
use crate::compile::ir::{Kernel, Location, Message};
use crate::lock::lock;
use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::{Arc, Mutex, Weak};

thread_local! {
    static IS_IN_TRIAL: Cell<bool> = const { Cell::new(false) };
}

/// Runs the user's code on sample values that lowering made up. A panic there is no fault of the program, so it gives
/// `None` and prints nothing.
pub(crate) fn unless_it_panics<R>(trial: impl FnOnce() -> R) -> Option<R> {
    install_hook();
    // An abort must not be silent.
    IS_IN_TRIAL.set(cfg!(panic = "unwind"));
    let result = panic::catch_unwind(AssertUnwindSafe(trial));
    IS_IN_TRIAL.set(false);
    result.ok()
}

/// Puts a hook in front of the program's own, which still gets every panic from outside a launch.
pub(super) fn install_hook() {
    /// The hook owns the `Arc` that this points to, so the `Arc` dies when the program replaces the hook.
    static INSTALLED: Mutex<Weak<()>> = Mutex::new(Weak::new());
    let mut installed = lock(&INSTALLED);
    // A panicking thread may not change the hook.
    if installed.strong_count() > 0 || std::thread::panicking() {
        return;
    }
    let (previous, alive) = (panic::take_hook(), Arc::new(()));
    *installed = Arc::downgrade(&alive);
    panic::set_hook(Box::new(move |info| {
        let _owned = &alive;
        if !IS_IN_TRIAL.get() && machine::with(|machine| machine.note_panic(info)) != Some(true) {
            previous(info);
        }
    }));
}

impl Machine {
    /// Notes where the panic happened. Returns `false` if the process will abort before the launch can report the
    /// panic.
    fn note_panic(&mut self, info: &PanicHookInfo) -> bool {
        // A line in the standard library would not tell the user where to look.
        let at = info.location().filter(|at| !is_in_std(at.file()));
        self.panicked_at = at.map(FailurePlace::from);
        if self.panics_abort {
            self.fail_by_panic(info.payload());
            self.failure.iter().for_each(|fault| eprintln!("{fault}"));
        }
        !self.panics_abort
    }

    pub fn fail_by_panic(&mut self, payload: &(dyn Any + Send)) {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let message = text.unwrap_or("the kernel panicked").into();
        match self.panicked_at.take() {
            Some(at) => self.fail_at(self.thread, at, message),
            None => self.fail_in_kernel(message),
        }
    }

    /// Stops the launch for a panic that has no location in the user's code.
    fn fail_in_kernel(&mut self, message: String) {
        let at = only_site_of(&self.kernel, &message).unwrap_or(self.kernel.at);
        self.fail_at(self.thread, FailurePlace { file: at.file.into(), line: at.line, column: at.column }, message);
    }
}

/// Whether `file` belongs to the standard library. Its path starts with `/rustc/`, unless `rust-src` is installed.
fn is_in_std(file: &str) -> bool {
    file.starts_with("/rustc/") || file.replace('\\', "/").contains("/lib/rustlib/src/rust/library/")
}

/// The location of the kernel's check that fails with `message`, if there is just one. It serves for those of Rust's
/// own panics that do not track their caller.
fn only_site_of(kernel: &Kernel, message: &str) -> Option<Location> {
    let sites =
        kernel.sites.iter().filter(|site| matches!(site.message, Message::Text(text) if message.starts_with(text)));
    let mut places = sites.map(|site| site.at);
    places.next().filter(|first| places.all(|other| other == *first))
}
