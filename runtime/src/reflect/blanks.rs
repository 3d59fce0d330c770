//! Values for calling a function that only describes itself.

use super::Described;
use crate::sim::HeapBytes;
use std::alloc::Layout;
use std::mem::ManuallyDrop;

/// Some value, for calling a function that only describes itself.
pub fn device_value<T: Described>() -> T {
    // SAFETY: all zeros is a value of data. Unlike `blank`, this takes no further copies of a large array.
    if T::FORM.is_data() { unsafe { std::mem::zeroed() } } else { T::blank() }
}

/// A reference to some value. A function describes itself once in a process, so the leak is bounded.
pub fn device_reference<'a, T: Described>() -> &'a mut T {
    // A function of its own, since its stack frame holds a `T`. Data may be too large for the stack, and never comes
    // here.
    #[inline(never)]
    fn by_value<'a, T: Described>() -> &'a mut T {
        Box::leak(Box::new(T::blank()))
    }
    if !T::FORM.is_data() {
        return by_value();
    }
    let zeros = ManuallyDrop::new(HeapBytes::zeroed(Layout::new::<T>(), 1));
    // SAFETY: all zeros is a value of data, and the memory is never freed.
    unsafe { &mut *zeros.start().cast() }
}
