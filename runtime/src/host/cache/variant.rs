//! An instance without the checks that one proof makes needless: what is compiled and launched on a GPU.

use super::precompiled;
use super::symbol::Symbol;
use crate::compile::prove::Proof;
use crate::compile::{emit, ir, transform};
use crate::cuda::{Compiler, CudaSource};
use crate::lock::lock;
use crate::{Error, Result, large_stack};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// From this compute capability on, NVRTC uses another optimiser.
const SECOND_OPTIMIZER: u32 = 100;
/// The options of the CUDA C that NVRTC gets, unless a workaround needs others.
const COMPILED: emit::Options =
    emit::Options { line_directives: true, hides_float_comparisons: false, hides_wrapping: false };

pub(in crate::host) struct Variant {
    /// A number that is unique in the process. A launch passes it to the kernel, whose faults and prints come back
    /// marked with it.
    pub tag: u32,
    /// The IR that the proof is about, with all its checks.
    pub kernel: Arc<ir::Kernel>,
    pub proof: Proof,
    transformed: OnceLock<ir::Kernel>,
    module: OnceLock<Result<emit::Module>>,
    symbols: OnceLock<Vec<Symbol>>,
    /// The compiled code for each compute capability.
    images: Mutex<Vec<(u32, Arc<[u8]>)>>,
    dumped: AtomicBool,
}

impl Variant {
    pub fn new(kernel: &Arc<ir::Kernel>, proof: Proof) -> Arc<Self> {
        static TAGS: AtomicU32 = AtomicU32::new(0);
        Arc::new(Self {
            tag: TAGS.fetch_add(1, Relaxed),
            kernel: kernel.clone(),
            proof,
            transformed: OnceLock::new(),
            module: OnceLock::new(),
            symbols: OnceLock::new(),
            images: Mutex::default(),
            dumped: AtomicBool::new(false),
        })
    }

    /// The IR that is printed as CUDA C.
    #[inline]
    pub fn transformed(&self) -> &ir::Kernel {
        self.transformed.get_or_init(|| large_stack::run(|| transform::apply(&self.kernel, &self.proof)))
    }

    pub fn emit(&self, options: emit::Options) -> Result<emit::Module> {
        let transformed = self.transformed();
        let emitted = large_stack::run(|| emit::emit(transformed, options));
        emitted.map_err(|ir::Flaw { at, message }| {
            Error::compile(format!("kernel `{}` cannot be compiled at {at}:\n{message}", self.kernel.name))
        })
    }

    /// The CUDA C as it is compiled: with line directives, so that profilers show the Rust.
    pub fn module(&self) -> Result<&emit::Module> {
        self.module.get_or_init(|| self.emit(COMPILED)).as_ref().map_err(Error::clone)
    }

    /// The `__constant__` variables that a launch must fill.
    #[inline]
    pub fn symbols(&self) -> Result<&[Symbol]> {
        let module = self.module()?;
        Ok(self.symbols.get_or_init(|| Symbol::all_of(module, &self.kernel)))
    }

    /// Calls `compile` with the CUDA C for NVRTC's optimiser of this compute capability.
    pub fn with_source<R>(&self, architecture: u32, compile: impl FnOnce(&CudaSource) -> Result<R>) -> Result<R> {
        let options = emit::Options { hides_float_comparisons: architecture >= SECOND_OPTIMIZER, ..COMPILED };
        let own = options.hides_float_comparisons.then(|| self.emit(options)).transpose()?;
        let module = own.as_ref().map_or_else(|| self.module(), Ok)?;
        let without_abs = || Ok(self.emit(emit::Options { hides_wrapping: true, ..options })?.source);
        compile(&CudaSource {
            name: self.kernel.name,
            text: &module.source,
            maths: self.kernel.maths,
            has_lines: true,
            without_abs: Some(&without_abs),
        })
    }

    /// The compiled code for this compute capability. One thread compiles it, while others that need it wait.
    pub fn image(&self, compiler: &Compiler, architecture: u32) -> Result<Arc<[u8]>> {
        let mut images = lock(&self.images);
        if let Some((_, image)) = images.iter().find(|(known, _)| *known == architecture) {
            return Ok(image.clone());
        }
        let image = match (self.precompiled_image(architecture), compiler.missing()) {
            (Some(image), _) => image,
            (None, Some(no_nvrtc)) => return Err(precompiled::explain_missing(&self.kernel, architecture, no_nvrtc)),
            (None, None) => self
                .with_source(compiler.optimizes_for(architecture), |source| compiler.image(source, architecture))?
                .into(),
        };
        images.push((architecture, image.clone()));
        Ok(image)
    }

    /// This variant's code from a loaded file. A variant that cannot be printed is in no file.
    pub fn precompiled_image(&self, architecture: u32) -> Option<Arc<[u8]>> {
        if precompiled::count() == 0 {
            return None;
        }
        self.with_source(architecture, |source| Ok(precompiled::image(source, architecture))).ok().flatten()
    }

    pub fn dump_once(&self, folder: &Path) -> Result<()> {
        if !self.dumped.load(Relaxed) {
            self.with_source(0, |source| source.dump(folder))?;
            self.dumped.store(true, Relaxed);
        }
        Ok(())
    }
}
