//! NVRTC's C interface. cudarc's binding finds the library by name only, and panics where it is missing.

use super::driver::Version;
use crate::lock::lock;
use crate::{Error, Result};
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

type Handle = *mut c_void;
type List = *const *const c_char;

/// The two functions that fetch one of a program's outputs.
#[derive(Clone, Copy)]
struct Getters {
    size: unsafe extern "C" fn(Handle, *mut usize) -> c_int,
    fill: unsafe extern "C" fn(Handle, *mut u8) -> c_int,
}

pub(super) struct Nvrtc {
    pub version: Version,
    /// The compute capabilities that this NVRTC compiles for, such as 90.
    pub architectures: Vec<u32>,
    create: unsafe extern "C" fn(*mut Handle, *const c_char, *const c_char, c_int, List, List) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, List) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
    log: Getters,
    ptx: Getters,
    cubin: Getters,
    _library: Library,
    _builtins: Option<Library>,
}

pub(super) struct Compiled {
    pub log: String,
    /// The PTX, which ends with a zero byte.
    pub ptx: Vec<u8>,
    /// The machine code, which is empty for a virtual architecture such as `compute_90`.
    pub cubin: Vec<u8>,
}

impl Nvrtc {
    /// Loads the library at `path` once, for the rest of the process.
    pub fn load(path: &Path) -> Result<&'static Self> {
        static LOADED: Mutex<Vec<(PathBuf, &'static Nvrtc)>> = Mutex::new(Vec::new());
        let mut loaded = lock(&LOADED);
        if let Some((_, nvrtc)) = loaded.iter().find(|(known, _)| known == path) {
            return Ok(nvrtc);
        }
        let failed = |error| Error::setup(format!("cannot load NVRTC from {}: {}", path.display(), reason(&error)));
        let nvrtc = &*Box::leak(Box::new(Self::open(path).map_err(failed)?));
        log::debug!("loaded NVRTC {} from {}", nvrtc.version, path.display());
        loaded.push((path.into(), nvrtc));
        Ok(nvrtc)
    }

    fn open(path: &Path) -> Result<Self, libloading::Error> {
        type Fill = unsafe extern "C" fn(*mut c_int) -> c_int;
        // SAFETY: NVRTC's initialisers have no preconditions, the signatures are those of nvrtc.h, each call gets as
        // much room as it fills, and `Nvrtc` keeps the library loaded.
        unsafe {
            let library = Library::new(path)?;
            let (mut major, mut minor, mut count) = (0, 0, 0);
            library.get::<unsafe extern "C" fn(*mut u32, *mut u32) -> c_int>("nvrtcVersion")?(&mut major, &mut minor);
            library.get::<Fill>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0u32; count as usize];
            library.get::<Fill>("nvrtcGetSupportedArchs")?(architectures.as_mut_ptr().cast());

            // NVRTC opens its library of built-ins by name. Off the loader's path, that works only if the library is
            // open already.
            let builtins = Library::new(builtins_beside(path, Version(major, minor))).ok();
            let getters = |size: &str, fill: &str| -> Result<Getters, libloading::Error> {
                Ok(Getters { size: *library.get(size)?, fill: *library.get(fill)? })
            };
            Ok(Self {
                version: Version(major, minor),
                architectures,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                describe: *library.get("nvrtcGetErrorString")?,
                log: getters("nvrtcGetProgramLogSize", "nvrtcGetProgramLog")?,
                ptx: getters("nvrtcGetPTXSize", "nvrtcGetPTX")?,
                cubin: getters("nvrtcGetCUBINSize", "nvrtcGetCUBIN")?,
                _library: library,
                _builtins: builtins,
            })
        }
    }

    /// Compiles `source` under the name `file`. The error holds NVRTC's status and log.
    pub fn compile(&self, file: &str, source: &str, options: &[String]) -> Result<Compiled, String> {
        let c_string = |text: &str| CString::new(text).map_err(|_| "the text holds a zero byte".to_string());
        let (file, source) = (c_string(file)?, c_string(source)?);
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

        let mut program = NvrtcProgram { nvrtc: self, handle: null_mut() };
        // SAFETY: the strings outlive the call, and there are no headers.
        self.check(unsafe { (self.create)(&mut program.handle, source.as_ptr(), file.as_ptr(), 0, null(), null()) })?;
        // SAFETY: the program exists, and the count is that of the options.
        let status = unsafe { (self.compile)(program.handle, options.len() as c_int, options.as_ptr()) };
        let log = String::from_utf8_lossy(&program.fetch(self.log)?).trim_end_matches(['\0', '\n']).to_string();
        self.check(status).map_err(|status| format!("{status}\n{log}"))?;
        Ok(Compiled { log, ptx: program.fetch(self.ptx)?, cubin: program.fetch(self.cubin)? })
    }

    fn check(&self, status: c_int) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: NVRTC returns a static string for any number.
        Err(unsafe { CStr::from_ptr((self.describe)(status)) }.to_string_lossy().into())
    }
}

struct NvrtcProgram<'a> {
    nvrtc: &'a Nvrtc,
    handle: Handle,
}

impl NvrtcProgram<'_> {
    fn fetch(&self, Getters { size, fill }: Getters) -> Result<Vec<u8>, String> {
        let mut len = 0;
        // SAFETY: the program exists.
        self.nvrtc.check(unsafe { size(self.handle, &mut len) })?;
        let mut bytes = vec![0; len];
        if len > 0 {
            // SAFETY: `bytes` has the size that NVRTC asked for.
            self.nvrtc.check(unsafe { fill(self.handle, bytes.as_mut_ptr()) })?;
        }
        Ok(bytes)
    }
}

impl Drop for NvrtcProgram<'_> {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the program exists, and is not used again.
            unsafe { (self.nvrtc.destroy)(&mut self.handle) };
        }
    }
}

/// The library of built-in functions that belongs to the NVRTC at `path`.
pub(super) fn builtins_beside(path: &Path, Version(major, minor): Version) -> PathBuf {
    path.with_file_name(match cfg!(windows) {
        true => format!("nvrtc-builtins64_{major}{minor}.dll"),
        false => format!("libnvrtc-builtins.so.{major}.{minor}"),
    })
}

/// The system's message for a failed load, which libloading keeps in the error's source.
pub(super) fn reason(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}
