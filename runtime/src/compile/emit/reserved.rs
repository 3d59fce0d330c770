//! The names that C++, CUDA and the helpers already use.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Keywords, macros, types and whatever the generated code itself mentions inside a function.
const EVERYWHERE: &str = "\
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class \
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default \
    defined delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int \
    long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void \
    volatile wchar_t while xor xor_eq \
    NOMINMAX NULL STD THROWBADALLOC alloca assert linux offsetof unix va_arg va_copy va_end va_start \
    blockDim blockIdx gridDim threadIdx warpSize size_t fmod fmodf max min \
    FaultRecord HostChannel Reporter as_i8 as_i16 as_i32 as_i64 as_u8 as_u16 as_u32 as_u64 bf16 copy_array \
    copy_bools defer_check dynamic_shared f16 fail_now load_bool print_words report_fault reporter round_to_odd \
    opaque rem_euclid stop_if_another_faulted stop_if_faulted wrapping_add wrapping_mul wrapping_neg wrapping_sub \
    zero_array compare_eq compare_ge compare_gt compare_le compare_lt compare_ne";

/// Names of CUDA's functions and types. A local may hide one, but nothing at file scope may reuse one.
const AT_FILE_SCOPE: &str = "\
    WARP_SZ abs all any ballot clock clock64 clock_t dim3 double2int float2int free function_name int2float labs llabs \
    llmax llmin main malloc memcpy memset mul24 mul64hi mulhi printf ptrdiff_t saturate std syncthreads \
    syncthreads_and syncthreads_count syncthreads_or trap ullmax ullmin umax umin umul24 va_list vprintf \
    dadd dmul dsub double2ll double2uint double2ull float2double int2double ll2double uint2double ull2double \
    libraryPropertyType libraryPropertyType_t MAJOR_VERSION MINOR_VERSION PATCH_LEVEL";

/// The functions of C's maths library. Each also exists with the suffix `f`.
const MATHS: &str = "\
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf erfc \
    erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim fdivide floor fma fmax fmin frexp hypot ilogb isfinite isinf \
    isnan j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter \
    norm norm3d norm4d normcdf normcdfinv pow rcbrt remainder remquo rhypot rint rnorm rnorm3d rnorm4d round rsqrt \
    scalbln scalbn signbit sin sincos sincospi sinh sinpi sqrt tan tanh tgamma trunc y0 y1 yn";

const VECTOR_ELEMENTS: &str = "char uchar short ushort int uint long ulong longlong ulonglong float double";

fn lists(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

pub fn everywhere(name: &str) -> bool {
    // Every variable's name is looked up here.
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| EVERYWHERE.split_ascii_whitespace().collect());
    NAMES.contains(name)
}

pub fn at_file_scope(name: &str) -> bool {
    let is_maths = lists(MATHS, name) || name.strip_suffix('f').is_some_and(|name| lists(MATHS, name));
    everywhere(name) || lists(AT_FILE_SCOPE, name) || is_maths || is_vector(name.trim_start_matches("make_"))
}

/// `float4`, `ulong4_32a` and the like.
fn is_vector(name: &str) -> bool {
    let name = name.trim_end_matches("_16a").trim_end_matches("_32a");
    name.strip_suffix(['1', '2', '3', '4']).is_some_and(|element| lists(VECTOR_ELEMENTS, element))
}

/// Whether `name` starts as CUDA's many constants, types, atomics and texture functions do.
pub fn is_cuda_family(name: &str) -> bool {
    let goes_on =
        |prefix: &str, test: fn(char) -> bool| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(test));
    ["cuda", "make_cuda", "atomic"].iter().any(|prefix| goes_on(prefix, |next| next.is_ascii_uppercase()))
        || ["tex", "surf"].iter().any(|prefix| goes_on(prefix, |next| matches!(next, '1'..='3' | 'C')))
        || ["CUDA", "CU_", "CUuuid", "NV_"].iter().any(|prefix| name.starts_with(prefix))
}
