//! Finds the driver before cudarc is called, since cudarc panics on a missing library or symbol.

use crate::{Error, Result};
use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{CudaContext, CudaEvent, DriverError};
use libloading::Library;
use std::ffi::c_int;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// The newest CUDA that a driver supports, or the version of an NVRTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub u32, pub u32);

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

pub(crate) struct Driver {
    pub version: Version,
    /// cudarc's own wrapper needs a symbol that came with CUDA 12.8.
    elapsed: unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult,
    _library: Library,
}

/// Why there is no driver to use.
#[derive(Clone)]
pub(crate) enum Unavailable {
    /// The machine has no GPU, so the simulator may stand in.
    NoGpu(String),
    Broken(Error),
}

impl From<Unavailable> for Error {
    fn from(why: Unavailable) -> Self {
        match why {
            Unavailable::NoGpu(why) => Self::setup(format!("there is no CUDA GPU: {why}")),
            Unavailable::Broken(error) => error,
        }
    }
}

pub(crate) fn get() -> Result<&'static Driver, Unavailable> {
    static DRIVER: OnceLock<Result<Driver, Unavailable>> = OnceLock::new();
    DRIVER.get_or_init(Driver::load).as_ref().map_err(Clone::clone)
}

impl Driver {
    fn load() -> Result<Self, Unavailable> {
        // SAFETY: the driver's initialisers have no preconditions.
        let library = unsafe { Library::new(LIBRARY) }.map_err(|error| missing(super::nvrtc::reason(&error)))?;
        let incomplete = |error| broken(format!("{LIBRARY} is no CUDA driver: {}", super::nvrtc::reason(&error)));
        let mut number: c_int = 0;
        // SAFETY: the signatures are those of cuda.h, and `Driver` keeps the library loaded.
        let (status, elapsed) = unsafe {
            let version = library.get::<unsafe extern "C" fn(*mut c_int) -> c_int>("cuDriverGetVersion");
            version.map_err(incomplete)?(&mut number);
            let init = library.get::<unsafe extern "C" fn(u32) -> u32>("cuInit").map_err(incomplete)?;
            (init(0), *library.get("cuEventElapsedTime").map_err(incomplete)?)
        };
        let version = Version(number as u32 / 1000, number as u32 % 1000 / 10);
        if status == CUresult::CUDA_ERROR_NO_DEVICE as u32 {
            return Err(Unavailable::NoGpu("the driver sees none".into()));
        }
        if status == CUresult::CUDA_ERROR_STUB_LIBRARY as u32 {
            return Err(missing(format!("{LIBRARY} is the toolkit's stub")));
        }
        cudarc::driver::result::init().map_err(|error| broken(Error::from(error).to_string()))?;
        if version < Version(12, 0) {
            return Err(broken(format!("its driver supports CUDA {version}, and warpsmith needs 12.0 or later")));
        }
        Ok(Self { version, elapsed, _library: library })
    }

    pub fn open(&self, ordinal: usize) -> Result<Arc<CudaContext>> {
        let count = CudaContext::device_count()? as usize;
        if ordinal >= count {
            return Err(Error::setup(format!("there is no GPU {ordinal}: the driver sees {count}, numbered from 0")));
        }
        Ok(CudaContext::new(ordinal)?)
    }

    /// Waits for both events. Gives zero if `end` came first.
    pub fn time_between(&self, start: &CudaEvent, end: &CudaEvent) -> Result<Duration> {
        start.synchronize()?;
        end.synchronize()?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive.
        unsafe { (self.elapsed)(&mut milliseconds, start.cu_event(), end.cu_event()) }.result()?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

/// Without the library, only the kernel module's files tell whether there is a GPU.
fn missing(why: String) -> Unavailable {
    if std::path::Path::new("/dev/nvidia0").exists() { broken(why) } else { Unavailable::NoGpu(why) }
}

fn broken(why: String) -> Unavailable {
    let advice = "To use the simulator, set WARPSMITH_DEVICE=sim.";
    Unavailable::Broken(Error::setup(format!("the GPU cannot be used: {why}\n{advice}")))
}

pub(super) fn allocation_error(error: DriverError, bytes: usize, memory: &str) -> Error {
    match error.0 {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
            Error::out_of_memory(format!("out of memory: cannot allocate {bytes} bytes of {memory} memory"))
        }
        _ => error.into(),
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        let code = error.0 as u32;
        let mut message = format!("the CUDA driver returned error {code}");
        if let (Ok(name), Ok(meaning)) = (error.error_name(), error.error_string()) {
            message += &format!(", {}: {}", name.to_string_lossy(), meaning.to_string_lossy());
        }
        if matches!(code, 700 | 702 | 710 | 714..=719) {
            message += "\nThis ends the CUDA context, so the process must restart before it can use the GPU again.";
        }
        Self::Driver { code, message }
    }
}
