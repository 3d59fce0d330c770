//! Compiles CUDA C into a library of this process, once for each source.

use crate::shadow;
use crate::translate::translate;
use libloading::Library;
use std::collections::HashMap;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

const FLAGS: &[&str] = &[
    "-std=c++17",
    "-shared",
    "-fPIC",
    // Linking the standard libraries takes as long as compiling. A kernel needs only libm and this process's libc.
    "-nostdlib",
    "-pipe",
    "-w",
    "-fno-exceptions",
    "-fno-threadsafe-statics",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,bounds,null,alignment,bool,unreachable,return,\
     float-cast-overflow",
    "-fno-sanitize-recover=all",
    // The library's own inline functions and constants must not be confused with anyone else's.
    "-Wl,-Bsymbolic",
    // A function that the shim lacks must fail the launch, and not end the process at its first call.
    "-Wl,-z,now",
];

/// AddressSanitizer's flags for GCC. The mode for the Linux kernel calls a function at each access, and needs no
/// runtime.
const GCC_ADDRESS_FLAGS: &str = "-fsanitize=kernel-address -fsanitize-recover=kernel-address \
    -fsanitize-address-use-after-scope --param=asan-stack=1 --param=asan-globals=1 --param=asan-use-after-return=1 \
    -fasan-shadow-offset=";

/// AddressSanitizer's flags for Clang, which looks for a use after return only in its ordinary mode. They bypass
/// Clang's driver, which would link the sanitizer's runtime.
const CLANG_ADDRESS_FLAGS: &str = "-Xclang -fsanitize=address -Xclang -fsanitize-recover=address \
    -Xclang -fsanitize-address-use-after-scope -mllvm -asan-instrumentation-with-call-threshold=0 \
    -mllvm -asan-guard-against-version-mismatch=0 -mllvm -asan-globals-live-support=0 \
    -mllvm -asan-max-inline-poisoning-size=1000000 -mllvm -asan-mapping-offset=";

/// With this flag, a variable that is read before it is written gives a wrong answer. GCC has the flag since version
/// 12.
const GARBAGE_FLAG: &str = "-ftrivial-auto-var-init=pattern";

/// A compiled kernel. Its lock is held while a launch runs, since shared and constant memory are globals of the
/// library.
pub type Compiled = Arc<Mutex<Library>>;

pub fn compile(source: &str, entry: &str) -> Result<Compiled, String> {
    type Slot = Arc<OnceLock<Result<Compiled, String>>>;
    static CACHE: LazyLock<Mutex<HashMap<String, Slot>>> = LazyLock::new(Mutex::default);
    let slot = CACHE.lock().expect("nothing panics under this lock").entry(source.into()).or_default().clone();
    slot.get_or_init(|| build(&translate(source, entry)).map(|library| Arc::new(Mutex::new(library)))).clone()
}

/// # Safety
///
/// `T` must be the symbol's type: a function pointer, or a pointer to the variable.
pub unsafe fn symbol<T: Copy>(library: &Library, name: &str) -> Result<T, String> {
    // SAFETY: the caller's promise. No library is ever unloaded.
    let found = unsafe { library.get::<T>(name) };
    found.map(|symbol| *symbol).map_err(|error| format!("the compiled kernel lacks a symbol: {error:?}"))
}

fn build(text: &str) -> Result<Library, String> {
    static BUILDS: AtomicUsize = AtomicUsize::new(0);
    static MEMORY_FLAGS: LazyLock<Result<String, String>> = LazyLock::new(memory_flags);
    let name = format!("warpsmith-testkit-{}-{}", std::process::id(), BUILDS.fetch_add(1, Ordering::Relaxed));
    let folder = std::env::temp_dir().join(name);
    std::fs::create_dir(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let result = (|| {
        let (input, output) = (folder.join("kernel.cpp"), folder.join("kernel.so"));
        std::fs::write(&input, text).map_err(|error| format!("cannot write {}: {error}", input.display()))?;
        let flags = MEMORY_FLAGS.as_ref()?.split_whitespace();
        let ran = run(compiler().args(FLAGS).args(flags).arg(&input).args(["-lm", "-o"]).arg(&output))?;
        if !ran.status.success() {
            return Err(format!("the C++ compiler refused the CUDA C:\n{}", String::from_utf8_lossy(&ran.stderr)));
        }
        // SAFETY: the library has no initialisers but those of constants, and the one that lists its globals.
        unsafe { Library::new(&output) }.map_err(|error| format!("cannot load the compiled kernel: {error:?}"))
    })();
    // Failing to clean up must not hide the result.
    let _ = std::fs::remove_dir_all(&folder);
    result
}

/// The flags that find stray accesses and unwritten variables, which differ between compilers.
fn memory_flags() -> Result<String, String> {
    let macros = run(compiler().args([GARBAGE_FLAG, "-dM", "-E", "-xc++", "/dev/null"]))?;
    let garbage = if macros.status.success() { GARBAGE_FLAG } else { "" };
    let is_clang = String::from_utf8_lossy(&macros.stdout).contains("__clang__");
    let (address, shadow) = (if is_clang { CLANG_ADDRESS_FLAGS } else { GCC_ADDRESS_FLAGS }, shadow::start()?);
    Ok(format!("{garbage} {address}{shadow:#x} -DSHIM_SHADOW={shadow:#x}"))
}

fn compiler() -> Command {
    Command::new(std::env::var_os("CXX").unwrap_or("c++".into()))
}

fn run(compiler: &mut Command) -> Result<Output, String> {
    let ran = compiler.output();
    ran.map_err(|error| {
        format!("cannot run the C++ compiler `{}` (set CXX): {error}", compiler.get_program().display())
    })
}
