//! A pair's CUDA C, compiled with NVRTC's defaults and launched through plain cudarc.

use crate::Result;
use crate::baseline::{self, Code};
use std::cell::RefCell;
use std::sync::Arc;
use warpsmith::cudarc::driver::{CudaFunction, CudaStream, DevicePtr, DeviceRepr, LaunchConfig, PushKernelArg};
use warpsmith::cudarc::nvrtc::Ptx;
use warpsmith::{Buffer, Device, DeviceCopy};

pub enum Argument<'a> {
    Int(usize),
    /// An `unsigned long long`.
    Long(u64),
    Float(f32),
    /// The bits of a `half` or a `bfloat`.
    Half(u16),
    /// A struct of 32-bit fields.
    Struct(Vec<u32>),
    Pointer(&'a dyn Address),
    /// The pointer to the contest's output.
    Output,
}

pub trait Address {
    fn address(&self, stream: &CudaStream) -> Result<u64>;
}

impl<T: DeviceCopy> Address for Buffer<T> {
    fn address(&self, stream: &CudaStream) -> Result<u64> {
        Ok(self.as_cudarc()?.device_ptr(stream).0)
    }
}

impl<T: DeviceCopy> Address for RefCell<Buffer<T>> {
    fn address(&self, stream: &CudaStream) -> Result<u64> {
        self.borrow().address(stream)
    }
}

impl Argument<'_> {
    /// The parameter's bytes. `address` gives those of a pointer, and takes `None` for the output.
    fn bytes(&self, address: impl Fn(Option<&dyn Address>) -> Result<u64>) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Int(value) => i32::try_from(*value)?.to_le_bytes().into(),
            Self::Long(value) => value.to_le_bytes().into(),
            Self::Float(value) => value.to_le_bytes().into(),
            Self::Half(bits) => bits.to_le_bytes().into(),
            Self::Struct(fields) => fields.iter().flat_map(|field| field.to_le_bytes()).collect(),
            Self::Pointer(buffer) => address(Some(*buffer))?.to_le_bytes().into(),
            Self::Output => address(None)?.to_le_bytes().into(),
        })
    }

    /// The parameter's type in PTX.
    fn ptx_type(&self) -> String {
        match self {
            Self::Int(_) => ".u32".into(),
            Self::Float(_) => ".f32".into(),
            Self::Half(_) => ".u16".into(),
            Self::Struct(fields) => format!("[{}]", 4 * fields.len()),
            Self::Long(_) | Self::Pointer(_) | Self::Output => ".u64".into(),
        }
    }
}

/// A launch of a twin. Its block has the size that the kernel states in `KERNEL(threads)`.
pub struct Call<'a> {
    kernel: &'static str,
    threads: usize,
    /// The rows of threads in the launch, and in a block.
    rows: (usize, u32),
    arguments: Vec<Argument<'a>>,
}

impl<'a> Call<'a> {
    /// A launch of at least `threads` threads, rounded up to whole blocks.
    pub fn new(kernel: &'static str, threads: usize, arguments: impl Into<Vec<Argument<'a>>>) -> Self {
        Self { kernel, threads, rows: (1, 1), arguments: arguments.into() }
    }

    /// Gives the launch a `y` axis of at least `rows` threads, and splits a block's threads into `block_rows` rows.
    pub fn rows(self, rows: usize, block_rows: u32) -> Self {
        Self { rows: (rows, block_rows), ..self }
    }
}

pub struct Twin {
    pub source: String,
    pub code: Code,
}

impl Twin {
    pub fn compile(cuda: &str, architecture: &str) -> Result<Self> {
        let source = format!("{}\n{cuda}", include_str!("prelude.cu"));
        Ok(Self { code: baseline::compile(&source, architecture)?, source })
    }

    /// Fails unless the call's arguments have the types of the kernel's parameters. The driver would not notice.
    pub fn check(&self, call: &Call) -> Result<()> {
        let (parameters, _) = self.entry(call.kernel)?;
        let parameters = Vec::from_iter(parameters.split(',').map(str::trim));
        let types = Vec::from_iter(call.arguments.iter().map(Argument::ptx_type));
        if parameters.len() != types.len() || parameters.iter().zip(&types).any(|(it, ty)| !it.contains(ty)) {
            return Err(format!("`{}` takes {parameters:?}, but gets {types:?}", call.kernel).into());
        }
        Ok(())
    }

    /// The kernel's list of parameters in the PTX, and its launch bound.
    fn entry(&self, kernel: &str) -> Result<(&str, u32)> {
        let parse = || {
            let (_, rest) = self.code.ptx.split_once(&format!(".entry {kernel}("))?;
            let (parameters, rest) = rest.split_once(')')?;
            let (_, bound) = rest.split_once('{')?.0.split_once(".maxntid ")?;
            Some((parameters, bound.split([',', '\n']).next()?.trim().parse().ok()?))
        };
        Ok(parse().ok_or_else(|| format!("the CUDA C has no `KERNEL(threads) {kernel}`"))?)
    }

    pub fn load(&self, device: &Device, call: &Call, output: &dyn Address) -> Result<Loaded> {
        self.check(call)?;
        let stream = device.cudarc_stream().ok_or("a twin needs a GPU")?.clone();
        let module = stream.context().load_module(Ptx::from_binary(self.code.image.clone()))?;
        let parameter = |argument: &Argument| {
            let mut bytes = argument.bytes(|buffer| buffer.unwrap_or(output).address(&stream))?;
            bytes.resize(bytes.len().max(size_of::<Parameter>()), 0);
            Ok(Parameter(bytes.try_into().map_err(|_| "a struct is too large for a twin's parameter")?))
        };
        let parameters = call.arguments.iter().map(parameter).collect::<Result<_>>()?;
        let (_, block) = self.entry(call.kernel)?;
        let (rows, block_rows) = call.rows;
        let block_columns = block / block_rows;
        let grid = (call.threads.div_ceil(block_columns as usize), rows.div_ceil(block_rows as usize));
        let config = baseline::config(grid, (block_columns, block_rows), 0);
        Ok(Loaded { function: module.load_function(call.kernel)?, stream, config, parameters })
    }
}

/// The driver reads as many of the first bytes as the parameter has.
#[repr(C, align(16))]
struct Parameter([u8; 128]);

// SAFETY: it is plain bytes.
unsafe impl DeviceRepr for Parameter {}

/// A call whose function and arguments are already resolved, so that timing it measures only the launch.
pub struct Loaded {
    stream: Arc<CudaStream>,
    function: CudaFunction,
    config: LaunchConfig,
    parameters: Vec<Parameter>,
}

impl Loaded {
    pub fn registers(&self) -> Result<usize> {
        Ok(self.function.num_regs()?.try_into()?)
    }

    /// # Safety
    ///
    /// The arguments and the launch shape must suit the kernel, and the buffers must still be alive.
    pub unsafe fn launch(&self) -> Result<()> {
        let mut builder = self.stream.launch_builder(&self.function);
        self.parameters.iter().for_each(|parameter| _ = builder.arg(parameter));
        // SAFETY: the caller's promise.
        unsafe { builder.launch(self.config) }?;
        Ok(())
    }
}
