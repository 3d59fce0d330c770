//! How a simulated thread takes its parameters from the arguments of the launch.

use crate::Mem;
use crate::compile::ir::Passed;
use crate::sim::LaunchArguments;

impl LaunchArguments {
    /// # Safety
    ///
    /// The argument must be a `T`.
    pub unsafe fn value<T: Copy>(&self, argument: usize) -> T {
        let Passed::Value(value) = self.0[argument] else { unreachable!("the macro asks for a value as a value") };
        // SAFETY: the caller's promise.
        unsafe { value.cast::<T>().read_unaligned() }
    }

    /// # Safety
    ///
    /// The argument must be a slice of `T`, and the result must not outlast the launch. A kernel may name its lifetime.
    pub unsafe fn input<'a, T>(&self, argument: usize) -> &'a Mem<T> {
        // SAFETY: the slice is valid for the launch.
        unsafe { &*self.slice(argument) }
    }

    /// # Safety
    ///
    /// As for [`input`](Self::input). The slice must be writable, and a thread may take it only once.
    pub unsafe fn output<'a, T>(&self, argument: usize) -> &'a mut Mem<T> {
        // SAFETY: the slice is valid for the launch.
        unsafe { &mut *self.slice(argument) }
    }

    #[inline]
    fn slice<T>(&self, argument: usize) -> *mut Mem<T> {
        let Passed::Slice { data, len, .. } = self.0[argument] else {
            unreachable!("the macro asks for a slice as one")
        };
        Mem::raw(data.cast(), len)
    }
}
