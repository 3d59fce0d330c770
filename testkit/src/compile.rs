//! Compiles CUDA C into a library of this process, once for each source.

use crate::translate::translate;
use libloading::Library;
use std::collections::HashMap;
use std::process::Command;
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
];

/// The lock is held while a launch runs, since shared and constant memory are globals of the library.
pub type Compiled = Arc<Mutex<Library>>;

pub fn compile(source: &str, entry: &str) -> Result<Compiled, String> {
    type Slot = Arc<OnceLock<Result<Compiled, String>>>;
    static CACHE: LazyLock<Mutex<HashMap<String, Slot>>> = LazyLock::new(Mutex::default);
    let slot = CACHE.lock().expect("nothing panics under this lock").entry(source.into()).or_default().clone();
    slot.get_or_init(|| build(&translate(source, entry)).map(|library| Arc::new(Mutex::new(library)))).clone()
}

fn build(text: &str) -> Result<Library, String> {
    static BUILDS: AtomicUsize = AtomicUsize::new(0);
    let name = format!("warpsmith-testkit-{}-{}", std::process::id(), BUILDS.fetch_add(1, Ordering::Relaxed));
    let folder = std::env::temp_dir().join(name);
    std::fs::create_dir(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let result = (|| {
        let (input, output) = (folder.join("kernel.cpp"), folder.join("kernel.so"));
        std::fs::write(&input, text).map_err(|error| format!("cannot write {}: {error}", input.display()))?;
        let compiler = std::env::var("CXX").unwrap_or_else(|_| "c++".into());
        let ran = Command::new(&compiler).args(FLAGS).arg(&input).args(["-lm", "-o"]).arg(&output).output();
        let ran = ran.map_err(|error| format!("cannot run the C++ compiler `{compiler}` (set CXX): {error}"))?;
        if !ran.status.success() {
            return Err(format!("the C++ compiler refused the CUDA C:\n{}", String::from_utf8_lossy(&ran.stderr)));
        }
        // SAFETY: the library has no initialisers but those of constants.
        unsafe { Library::new(&output) }.map_err(|error| format!("cannot load the compiled kernel: {error:?}"))
    })();
    // Failing to clean up must not hide the result.
    let _ = std::fs::remove_dir_all(&folder);
    result
}
