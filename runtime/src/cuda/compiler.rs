//! From CUDA C to an image that the driver loads.

use super::disk_cache::{DiskCache, digest};
use super::driver::Version;
use super::locate::{Located, TargetGpu, locate};
use super::nvrtc::{Compiled, Nvrtc};
use super::usage::ResourceUsage;
use crate::compile::emit::HOPPER_MACRO;
use crate::compile::ir::HOPPER;
use crate::compile::ir::Maths;
use crate::large_stack;
use crate::settings::Settings;
use crate::{Error, Result};
use std::path::Path;
use std::time::Instant;

/// The start of a dumped file's first line, which goes on with the options.
const OPTIONS_LINE: &str = "// NVRTC options: ";

/// The CUDA C of one kernel.
pub(crate) struct CudaSource<'a> {
    /// The kernel's name in Rust.
    pub name: &'a str,
    pub text: &'a str,
    pub maths: Maths,
    /// Whether the image tells profilers the line of each instruction.
    pub has_lines: bool,
    /// Gives C of the same meaning, whose wrapping arithmetic NVRTC cannot turn into an `abs`. `Compiler::compile` says
    /// why.
    pub without_abs: Option<&'a dyn Fn() -> Result<String>>,
}

impl<'a> CudaSource<'a> {
    fn options(&self) -> Vec<&'static str> {
        let maths = match self.maths {
            Maths::Exact => "--fmad=false",
            Maths::Fused => "--fmad=true",
            Maths::Fast => "--use_fast_math",
        };
        ["--std=c++17"].into_iter().chain(self.has_lines.then_some("--generate-line-info")).chain([maths]).collect()
    }

    /// A line with the options, and then the text: all that decides what NVRTC makes for an architecture.
    pub fn with_options(&self) -> String {
        format!("{OPTIONS_LINE}{}\n{}", self.options().join(" "), self.text)
    }

    /// Calls `work` with this source but for its `#line` directives, so that where the Rust lies makes no difference.
    /// Its image has no lines either, since NVRTC would put the working folder among them.
    pub fn without_lines<R>(&self, work: impl FnOnce(&CudaSource) -> R) -> R {
        let strip =
            |text: &str| text.split_inclusive('\n').filter(|line| !line.starts_with("#line ")).collect::<String>();
        let without_abs = self.without_abs.map(|emit| move || Ok(strip(&emit()?)));
        let without_abs = without_abs.as_ref().map(|emit| emit as &dyn Fn() -> Result<String>);
        work(&CudaSource { text: &strip(self.text), has_lines: false, without_abs, ..*self })
    }

    /// The kernel's name, in a form that every file system accepts.
    fn file_stem(&self) -> String {
        self.name.chars().take(100).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
    }

    pub fn dump(&self, folder: &Path) -> Result<()> {
        let text = self.with_options();
        let file = folder.join(format!("{}-{:016x}.cu", self.file_stem(), digest(text.as_bytes())));
        let failed = |error| Error::setup(format!("cannot write {} for WARPSMITH_DUMP: {error}", file.display()));
        std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, text)).map_err(failed)
    }

    /// Reads what [`Self::dump`] wrote.
    pub fn from_dump(name: &'a str, dumped: &'a str) -> Option<Self> {
        let (_, text) = dumped.split_once('\n')?;
        let candidates = [Maths::Exact, Maths::Fused, Maths::Fast].map(|maths| Self {
            name,
            text,
            maths,
            has_lines: true,
            without_abs: None,
        });
        candidates.into_iter().find(|source| source.with_options() == dumped)
    }
}

pub(crate) struct Compiler {
    /// Without NVRTC only precompiled kernels run, and every compile gives this error.
    nvrtc: Result<Located>,
    cache: Option<DiskCache>,
    optimize_for: Option<u32>,
}

impl Compiler {
    /// A compiler whose images suit the driver and the compute capability in `gpu`.
    pub fn new(settings: &Settings, gpu: Option<(Version, u32)>) -> Result<Self> {
        let compiler = Self::or_missing(settings, gpu);
        compiler.located()?;
        Ok(compiler)
    }

    /// As [`Self::new`], but it does not fail if NVRTC is [missing](Self::missing).
    pub fn or_missing(settings: &Settings, gpu: Option<(Version, u32)>) -> Self {
        let target = gpu.map(|(driver, architecture)| TargetGpu { driver, architecture });
        Self {
            nvrtc: locate(settings.nvrtc.as_deref(), target),
            cache: settings.cache.clone().map(|folder| DiskCache::new(folder, settings.cache_bytes)),
            optimize_for: settings.optimize_for,
        }
    }

    /// Why there is no NVRTC, if there is none.
    pub fn missing(&self) -> Option<&Error> {
        self.nvrtc.as_ref().err()
    }

    fn located(&self) -> Result<&Located> {
        self.nvrtc.as_ref().map_err(Error::clone)
    }

    fn load(&self) -> Result<&'static Nvrtc> {
        Nvrtc::load(&self.located()?.path)
    }

    pub fn version(&self) -> Result<Version> {
        Ok(self.load()?.version)
    }

    /// Fails unless [`Self::image`] gives machine code for this compute capability.
    pub fn require_machine_code(&self, architecture: u32) -> Result<()> {
        let nvrtc = self.load()?;
        if nvrtc.architectures.contains(&architecture) {
            return Ok(());
        }
        Err(Error::setup(format!("cannot compile for sm_{architecture}: {}", known_architectures(nvrtc))))
    }

    /// Whether a kernel's parameters may take more than 4,096 bytes, where the driver and the card allow that.
    pub fn takes_large_parameters(&self) -> bool {
        !self.nvrtc.as_ref().is_ok_and(Located::is_12_0)
    }

    /// The compute capability that NVRTC optimises for, on a GPU that has `architecture`.
    pub fn optimizes_for(&self, architecture: u32) -> u32 {
        self.optimize_for.unwrap_or(architecture)
    }

    /// The image for a GPU of this compute capability, from the cache if it is there.
    pub fn image(&self, source: &CudaSource, architecture: u32) -> Result<Vec<u8>> {
        let optimizer = self.optimize_for.map(|other| format!(", optimized for sm_{other}")).unwrap_or_default();
        let key = format!("{}, sm_{architecture}{optimizer}\n{}", self.located()?.identity, source.with_options());
        if let Some(image) = self.cache.as_ref().and_then(|cache| cache.get(&key)) {
            log::debug!("cache hit: `{}` for sm_{architecture}", source.name);
            return Ok(image);
        }
        let image = match self.optimize_for {
            Some(other) => self.ptx_optimized_for(other, source, architecture)?,
            None => self.native_image(source, architecture)?,
        };
        if let Some(cache) = &self.cache {
            cache.put(&key, &image);
        }
        Ok(image)
    }

    /// Machine code for the GPU, or PTX if the GPU is newer than NVRTC. Machine code is preferred, since a driver
    /// refuses PTX that is newer than itself.
    fn native_image(&self, source: &CudaSource, architecture: u32) -> Result<Vec<u8>> {
        let known = &self.load()?.architectures;
        Ok(match known.iter().filter(|&&known| known <= architecture).max() {
            Some(&older) if older < architecture => self.compile(source, &format!("compute_{older}"))?.ptx,
            _ => self.compile(source, &format!("sm_{architecture}"))?.cubin,
        })
    }

    /// The PTX that NVRTC makes for the architecture `other`, with a target that the card's driver accepts.
    fn ptx_optimized_for(&self, other: u32, source: &CudaSource, architecture: u32) -> Result<Vec<u8>> {
        let nvrtc = self.load()?;
        if !nvrtc.architectures.contains(&other) {
            let setting = format!("WARPSMITH_OPTIMIZE_FOR is `sm_{other}`");
            return Err(Error::setup(format!("{setting}, but {}", known_architectures(nvrtc))));
        }
        let ptx = self.compile(source, &format!("compute_{other}"))?.ptx;
        let [old, new] = [other, other.min(architecture)].map(|target| format!("\n.target sm_{target}"));
        Ok(String::from_utf8_lossy(&ptx).replacen(&old, &new, 1).into())
    }

    /// Adds a note on `WARPSMITH_OPTIMIZE_FOR` to the driver's refusal of an image, if that setting may be the cause.
    pub fn explain_refusal(&self, error: Error) -> Error {
        let (Some(other), Error::Compile { message }) = (self.optimize_for, &error) else { return error };
        Error::compile(format!(
            "{message}\nWARPSMITH_OPTIMIZE_FOR is `sm_{other}`. That works only for kernels in which NVRTC uses no \
             instruction that this card lacks, and with a driver that is as new as NVRTC"
        ))
    }

    /// The registers and memory that the kernel uses on an architecture such as `sm_90`, and its PTX.
    pub fn inspect(&self, source: &CudaSource, architecture: &str) -> Result<(ResourceUsage, String)> {
        let Compiled { log, ptx, .. } = self.compile(source, architecture)?;
        let unread = || Error::compile(format!("NVRTC's log does not say what `{}` uses:\n{log}", source.name));
        Ok((
            ResourceUsage::parse(&log).ok_or_else(unread)?,
            String::from_utf8_lossy(&ptx).trim_end_matches('\0').into(),
        ))
    }

    /// Compiles `source`, or its text without `abs` if that leaves fewer integer `abs` in the PTX.
    ///
    /// The assembler of CUDA 13.0 assumes that the `abs` of an integer is never negative, though that of `MIN` is. So
    /// it may remove a comparison that was the reason for removing a bounds check.
    fn compile(&self, source: &CudaSource, architecture: &str) -> Result<Compiled> {
        let count_abs = |compiled: &Compiled| String::from_utf8_lossy(&compiled.ptx).matches("\tabs.s").count();
        let plain = self.compile_text(source, architecture)?;
        let Some(without_abs) = source.without_abs.filter(|_| count_abs(&plain) > 0) else { return Ok(plain) };
        let text = without_abs()?;
        if text == source.text {
            return Ok(plain);
        }
        let careful = self.compile_text(&CudaSource { text: &text, ..*source }, architecture)?;
        Ok(if count_abs(&careful) < count_abs(&plain) { careful } else { plain })
    }

    fn compile_text(&self, source: &CudaSource, architecture: &str) -> Result<Compiled> {
        let nvrtc = self.load()?;
        let (name, version, start) = (source.name, nvrtc.version, Instant::now());
        let mut options = Vec::from_iter(source.options().into_iter().map(String::from));
        // Only the target with this suffix has `wgmma`.
        let suffix =
            if architecture == format!("sm_{HOPPER}") && source.text.contains(HOPPER_MACRO) { "a" } else { "" };
        options.extend([format!("--gpu-architecture={architecture}{suffix}"), "--ptxas-options=-v".into()]);
        // A hit in NVRTC's own cache would leave the log empty, and `inspect` reads the log.
        options.extend((version >= Version(12, 9)).then(|| "--no-cache".into()));
        let (file, text) = (source.file_stem() + ".cu", source.text);
        let compiled = large_stack::run_compiler(source.text.len(), || nvrtc.compile(&file, text, &options))?;
        let compiled = compiled.map_err(|log| {
            Error::compile(format!("NVRTC {version} cannot compile kernel `{name}` for {architecture}: {log}"))
        })?;
        log::info!("compiled `{name}` for {architecture} in {} ms", start.elapsed().as_millis());
        Ok(compiled)
    }
}

fn known_architectures(Nvrtc { version, architectures, .. }: &Nvrtc) -> String {
    let known: Vec<_> = architectures.iter().map(|known| format!("sm_{known}")).collect();
    format!("NVRTC {version} knows only {}", known.join(", "))
}
