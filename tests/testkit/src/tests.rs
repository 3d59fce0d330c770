//! The shim itself, on CUDA C that is written by hand.

use crate::compile::compile;
use crate::grid::Grid;

/// Declarations for the test kernels. `dead` returns a dangling pointer to its own local array.
const HELPERS: &str = "static __device__ const int table[3] = {1, 2, 3}; __constant__ int taps[3]; \
    __device__ int* pass(const int* p) { return (int*)p; } \
    __device__ int* dead(int v) { int a[4] = {v}; return pass(a); } \
    __device__ int read(int* p) { int a[4] = {}; return *pass(a) + *p; }";

/// Runs a block of `threads`, and gives the 64 numbers that `out` points to. `in` has two numbers, and dynamic shared
/// memory has one.
fn run(body: &str, threads: u32) -> Result<[i32; 64], String> {
    run_blocks(body, threads, 1)
}

fn run_blocks(body: &str, threads: u32, blocks: u32) -> Result<[i32; 64], String> {
    let head = "extern \"C\" __global__ void k(int* out, const int* in, int one) { unsigned t = threadIdx.x;";
    let compiled = compile(&format!("{HELPERS}\n{head}\n{body}\n}}"), "k")?;
    let library = compiled.lock().unwrap();
    let (mut out, input, mut one) = ([0; 64], [0, 5, 6, 0], 1);
    // The zeros around the input keep it apart from the output, wherever the two lie.
    let (output, input) = (out.as_mut_ptr_range(), input[1..3].as_ptr_range());
    let memory = [(output.start.addr()..output.end.addr(), true), (input.start.addr()..input.end.addr(), false)];
    let mut pointers = [output.start.cast_const(), input.start];
    let arguments = [(&raw mut pointers[0]).cast(), (&raw mut pointers[1]).cast(), (&raw mut one).cast()];
    let (arguments, grid, block) = (arguments.as_ptr(), [blocks, 1, 1], [threads, 1, 1]);
    // SAFETY: the arguments are those of `k`.
    unsafe { Grid { library: &library, arguments, memory: &memory, grid, block, dynamic_shared_bytes: 4 }.run()? };
    Ok(out)
}

#[test]
#[ignore = "needs a C++ compiler"]
fn undefined_behaviour_fails_the_launch() {
    let cases = [
        ("out[0] = 2147483647 + one;", "add_overflow"),
        ("out[0] = 1 << 32 * one;", "shift_out_of_bounds"),
        ("out[0] = one / out[1];", "divrem_overflow"),
        ("out[0] = (int)(3e10f * one);", "float_cast_overflow"),
        ("int a[2] = {}; out[0] = a[2 * one];", "out_of_bounds"),
        ("out[1] = 2; out[0] = *(bool*)(out + 1);", "load_invalid_value"),
    ];
    for (body, check) in cases {
        let problem = run(body, 1).unwrap_err();
        assert!(problem.starts_with(&format!("undefined behaviour ({check}) on line 3")), "{problem}");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_stray_access_fails_the_launch() {
    let (outside_a_local, outside_all) =
        ("outside a local variable", "outside every global, shared and constant array");
    let cases = [
        ("int* p; { int a[4] = {}; p = pass(a); } out[0] = *p;", "reads a local variable after its scope"),
        ("int* p; { int a[300]; p = pass(a); } p[299] = 1;", "writes a local variable after its scope"),
        ("out[0] = read(dead(1));", "reads a local variable after its function returned"),
        ("for (int i = 0; i < 9999; i++) dead(i); read(dead(1));", "after its function returned"),
        ("int a[3], b[3]; pass(b); pass(a)[3] = 1;", outside_a_local),
        ("int a[3] = {}; out[0] = pass(a)[-1];", outside_a_local),
        ("int a[100000]; pass(a)[100000] = 1;", outside_a_local),
        ("int a[2]; memcpy(a, out, 12 * one);", outside_a_local),
        ("__shared__ int a[4];\n__shared__ int b[4];\npass(a)[4] = 1;", outside_all),
        ("extern __shared__ unsigned char dynamic_shared[];\ndynamic_shared[4] = 1;", outside_all),
        ("out[0] = pass(table)[3];", outside_all),
        ("out[0] = pass(taps)[3];", outside_all),
        ("out[64] = 1;", outside_all),
        ("out[0] = out[one << 30];", outside_all),
        ("atomicAdd(out + (one << 30), 1);", outside_all),
        ("pass(in)[1] = 1;", "writes a slice that is only lent for reading"),
    ];
    for (body, expected) in cases {
        let problem = run(body, 1).expect_err(body);
        assert!(problem.starts_with("a stray access") && problem.contains(expected), "{body}: {problem}");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_thread_that_exits_leaves_no_marks_for_the_next() {
    let body = r#"if (t % 2) { int a[30000]; pass(a)[29999] = 1; asm volatile("exit;"); }
                  for (int i = 0; i < 9999; i++) { int b[75] = {}; b[74] = i; out[t] = read(b + 74) + in[1] + pass(table)[2]; }"#;
    assert_eq!(run(body, 4).map(|out| [out[0], out[1], out[2]]), Ok([10_007, 0, 10_007]));
}

#[test]
#[ignore = "needs a C++ compiler"]
fn shared_memory_is_garbage_when_each_block_starts() {
    let body = "__shared__ int a[2];\nextern __shared__ unsigned char dynamic_shared[];\nint* b = (int*)dynamic_shared;
                out[4 * blockIdx.x + 2 * t] = a[1], out[4 * blockIdx.x + 2 * t + 1] = *b; a[1] = *b = 7;";
    let garbage = i32::from_ne_bytes([0xab; 4]);
    assert_eq!(run_blocks(body, 2, 2).unwrap()[..8], [garbage, garbage, 7, 7, garbage, garbage, 7, 7]);
}

#[test]
#[ignore = "needs a C++ compiler: GCC 12 or later, or Clang"]
fn a_variable_is_garbage_each_time_that_it_is_declared() {
    let out =
        run("for (int i = 0; i < 2; i++) { int a, b[2]; out[i] = a, out[2 + i] = b[1]; a = b[1] = 7; }", 1).unwrap();
    assert!(out[..4].iter().all(|number| number.unsigned_abs() > 1 << 20), "{out:?}");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn threads_that_exit_release_barriers_and_warp_calls() {
    let body = r#"if (t % 2) asm volatile("exit;");
                  int count = __syncthreads_count(1);
                  out[t] = 100 * count + __shfl_xor_sync(~0u, t, 2);"#;
    let expected: [i32; 64] = std::array::from_fn(|t| if t < 40 && t % 2 == 0 { 2000 + (t as i32 ^ 2) } else { 0 });
    assert_eq!(run(body, 40), Ok(expected));
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_spinning_thread_lets_others_run_and_a_deadlock_is_reported() {
    let handed_on = run("while (atomicCAS(out, 3 - (int)t, 4 - (int)t) != 3 - t) {}", 4);
    assert_eq!(handed_on.map(|out| out[0]), Ok(4));
    assert!(run("if (t) __syncwarp(); else __syncthreads();", 2).unwrap_err().contains("for ever"));
}
