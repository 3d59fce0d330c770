//! The shim itself, on CUDA C that is written by hand.

use crate::{compile::compile, threads::Grid, translate::RUN_THREAD};

/// Runs one block of `threads`, and gives the 64 numbers that `out` points to.
fn run(body: &str, threads: u32) -> Result<[i32; 64], String> {
    let source = format!("extern \"C\" __global__ void k(int* out, int one) {{\nunsigned t = threadIdx.x;\n{body}\n}}");
    let compiled = compile(&source, "k")?;
    let library = compiled.lock().unwrap();
    let (mut out, mut one) = ([0; 64], 1);
    let mut pointer = out.as_mut_ptr();
    let arguments = [(&raw mut pointer).cast(), (&raw mut one).cast()];
    // SAFETY: the function has the field's type, and the arguments are those of `k`.
    unsafe {
        let (run_thread, arguments) = (*library.get(RUN_THREAD).unwrap(), arguments.as_ptr());
        Grid { run_thread, arguments, grid: [1; 3], block: [threads, 1, 1], dynamic_shared_bytes: 0 }.run()?;
    }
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
