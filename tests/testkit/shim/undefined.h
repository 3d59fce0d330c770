// The functions that UBSan's checks call. They fail only the launch, while UBSan's own would end the test process.

namespace shim {

struct SourceLocation { const char* file; unsigned line, column; };

#define SHIM_HANDLER(name, symbol)                                                         \
    __attribute__((visibility("hidden"))) void name(SourceLocation* at) __asm__(symbol);   \
    void name(SourceLocation* at) { self->fail(self, "undefined behaviour (" #name ")", at->line); }
#define SHIM_CHECK(name) SHIM_HANDLER(name, "__ubsan_handle_" #name "_abort")

SHIM_CHECK(add_overflow) SHIM_CHECK(sub_overflow) SHIM_CHECK(mul_overflow) SHIM_CHECK(negate_overflow)
SHIM_CHECK(divrem_overflow) SHIM_CHECK(shift_out_of_bounds) SHIM_CHECK(out_of_bounds) SHIM_CHECK(type_mismatch_v1)
SHIM_CHECK(load_invalid_value) SHIM_CHECK(float_cast_overflow)
SHIM_HANDLER(unreachable, "__ubsan_handle_builtin_unreachable")
SHIM_HANDLER(missing_return, "__ubsan_handle_missing_return")

// GCC's UBSan does not test this promise.
inline void* assume_aligned(const void* pointer, size_t alignment, unsigned line) {
    if ((size_t)pointer % alignment != 0) self->fail(self, "undefined behaviour (alignment_assumption)", line);
    return (void*)pointer;
}
#define __builtin_assume_aligned(pointer, alignment) shim::assume_aligned(pointer, alignment, __LINE__)

}  // namespace shim
