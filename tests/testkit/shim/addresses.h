// The functions that AddressSanitizer's checks call. Its own runtime must be the first library that a process loads,
// and ends the process at an error, so `src/memory.rs` and `src/stack.rs` stand in for it.

namespace shim {

// Mirrors the type of this name in Rust.
struct Image { const void *start, *end, *globals; size_t global_count; };

#define SHIM_HIDDEN extern "C" __attribute__((visibility("hidden"))) SHIM_UNCHECKED
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];
extern "C" { Image shim_image = {__ehdr_start, _end}; int __asan_option_detect_stack_use_after_return = 1; }

SHIM_HIDDEN void __asan_register_globals(void* globals, size_t count) {
    shim_image.globals = globals, shim_image.global_count = count;
}

#define SHIM_ACCESS(size, parameters, bytes)                                                                      \
    SHIM_HIDDEN void __asan_load##size##_noabort parameters { self->check(self, place, bytes, false); }           \
    SHIM_HIDDEN void __asan_store##size##_noabort parameters { self->check(self, place, bytes, true); }
#define SHIM_FIXED_ACCESS(size) SHIM_ACCESS(size, (void* place), size)
SHIM_FIXED_ACCESS(1) SHIM_FIXED_ACCESS(2) SHIM_FIXED_ACCESS(4) SHIM_FIXED_ACCESS(8) SHIM_FIXED_ACCESS(16)
SHIM_ACCESS(N, (void* place, long bytes), bytes)

SHIM_HIDDEN void* __asan_memcpy(void* to, const void* from, size_t bytes) {
    self->check(self, from, bytes, false), self->check(self, to, bytes, true);
    return __builtin_memmove(to, from, bytes);
}
SHIM_HIDDEN void* __asan_memset(void* to, int byte, size_t bytes) {
    self->check(self, to, bytes, true);
    return __builtin_memset(to, byte, bytes);
}
#define memcpy shim::__asan_memcpy

// Sets the shadow bytes of a large variable or frame. For small ones, the compiler writes that code inline.
SHIM_UNCHECKED inline void mark(void* place, size_t bytes, int state) {
    __builtin_memset((char*)SHIM_SHADOW + (size_t)place / 8, state, (bytes + 7) / 8);
}
SHIM_HIDDEN void __asan_poison_stack_memory(void* place, long bytes) { mark(place, bytes, 0xf8); }
SHIM_HIDDEN void __asan_unpoison_stack_memory(void* place, long bytes) {
    mark(place, bytes, 0);
    if (bytes % 8) mark((char*)place + bytes - 1, 1, bytes % 8);
}
SHIM_HIDDEN void* __asan_stack_malloc_0(size_t bytes) { return self->new_frame(self, bytes); }
SHIM_HIDDEN void __asan_stack_free_0(void* frame, size_t bytes) { mark(frame, bytes, 0xf5); }
SHIM_HIDDEN void __asan_handle_no_return() {}

// Compiled code calls a different function for each size of frame, so those names are aliases. The last four do
// nothing.
asm(".irp size, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10\n"
    ".set __asan_stack_malloc_\\size, __asan_stack_malloc_0\n"
    ".set __asan_stack_free_\\size, __asan_stack_free_0\n"
    ".endr\n"
    ".irp name, init, unregister_globals, before_dynamic_init, after_dynamic_init\n"
    ".set __asan_\\name, __asan_handle_no_return\n"
    ".endr\n");

}  // namespace shim
