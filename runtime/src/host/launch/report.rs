//! What a launch compiles to, found without a GPU.

use super::argument::Argument;
use super::occupancy::Occupancy;
use super::plan::Plan;
use super::request::Request;
use super::residency::{self, Room};
use super::shared_map::{self, PlacedArray};
use crate::compile::ir::{self, OptimizationKind};
use crate::compile::prove;
use crate::cuda::{Compiler, CudaSource};
use crate::host::Properties;
use crate::host::backend::limits;
use crate::host::backend::prepared::Parameters;
use crate::host::cache::variant::Variant;
use crate::host::properties::architecture_number;
use crate::settings::Settings;
use crate::{Error, Result};
use std::fmt;

/// What NVRTC made of a launch. See [`Launch::compile_for`](crate::Launch::compile_for).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The kernel's name in Rust.
    pub kernel: &'static str,
    /// The architecture that the kernel was compiled for.
    pub architecture: String,
    /// Registers for each thread.
    pub registers: usize,
    /// Local memory for each thread: arrays that did not fit registers, and spills.
    pub local_bytes: usize,
    /// Bytes that a thread stores because registers ran out.
    pub spill_store_bytes: usize,
    /// Bytes that a thread loads because registers ran out.
    pub spill_load_bytes: usize,
    /// Whether the assembler makes each `wgmma` wait for the one before, which slows the products of [tiles](crate::tile).
    /// It does so if their accumulator cannot stay in registers.
    pub serializes_wgmma: bool,
    /// Shared memory for each block: the peak, since arrays that are never in use together share their bytes.
    pub shared_bytes: usize,
    /// Where each shared array lies, the lowest first.
    pub shared_arrays: Vec<PlacedArray>,
    /// How full the launch keeps a multiprocessor. It is `None` for an architecture whose limits are not known.
    pub occupancy: Option<Occupancy>,
    /// The number of run-time checks that this launch could not prove away.
    pub checks_left: usize,
    /// The run-time checks that are left, each with its reason.
    pub checks: Vec<Check>,
    /// What was done to make this launch faster than the kernel as written.
    pub optimizations: Vec<Optimization>,
    /// The PTX that the machine code was made from.
    pub ptx: String,
}

/// A run-time check that a launch could not prove away.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The source file, as `file!()` gives it.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1.
    pub column: u32,
    /// What is checked.
    pub subject: String,
    /// Why there is no proof.
    pub why: String,
}

/// One thing that was done to make a launch faster. None changes a result or a fault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimization {
    /// The source file, as `file!()` gives it.
    pub file: String,
    /// The line of the code that it applies to, or of the kernel, counted from 1.
    pub line: u32,
    /// Which optimisation it is.
    pub kind: OptimizationKind,
    /// What was done, for people.
    pub description: String,
}

/// `request` with a grid, where no card is known. For `.resident_grid()` that is an H100's, whatever the registers.
fn with_its_grid(request: &Request, arguments: &[Argument], settings: &Settings) -> Result<Request> {
    if !request.fills_device {
        return Ok(request.clone());
    }
    let card = Properties::h100();
    residency::fit(request, &card, &"an H100", |request| {
        Ok(Room::on_card(&Plan::new(request, arguments, &card, settings)?, &card, 0))
    })
}

pub(in crate::host) fn cuda_source(request: &Request, arguments: &[Argument]) -> Result<String> {
    let settings = &Settings::read()?;
    let request = &with_its_grid(request, arguments, settings)?;
    let plan = Plan::new(request, arguments, &Properties::h100(), settings)?;
    with_variant(&plan, request, arguments, settings, |variant, _| Ok(variant.emit(Default::default())?.source))?
}

pub(in crate::host) fn compile_for(request: &Request, arguments: &[Argument], architecture: &str) -> Result<Report> {
    let settings = &Settings::read()?;
    let Ok(card) = Properties::of_architecture(architecture) else {
        return report(&with_its_grid(request, arguments, settings)?, arguments, architecture, settings);
    };
    if !request.fills_device && !Plan::new(request, arguments, &card, settings)?.instance.syncs_grid {
        return report(request, arguments, architecture, settings);
    }
    let mut latest = None;
    residency::fit(request, &card, &format_args!("the {} ({architecture})", card.name), |request| {
        let registers = latest.insert(report(request, arguments, architecture, settings)?).registers;
        Ok(Room::on_card(&Plan::new(request, arguments, &card, settings)?, &card, registers))
    })?;
    Ok(latest.expect("`fit` succeeds only with the request that it looked at last"))
}

fn report(request: &Request, arguments: &[Argument], architecture: &str, settings: &Settings) -> Result<Report> {
    let capability = architecture_number(architecture)?;
    // NVRTC may know a card that is not in the table. Such a card gets the limits of an H100, since no card allows
    // more.
    let known_card = Properties::of_architecture(architecture).ok();
    let card = known_card.clone().unwrap_or_else(Properties::h100);
    let plan = Plan::new(request, arguments, &card, settings)?;
    with_variant(&plan, request, arguments, settings, |variant, checks_left| {
        let compiler = Compiler::new(settings, None)?;
        limits::memory(&plan.instance, &plan.shared, &card.limited_by(&compiler))?;
        let (usage, ptx) = variant.with_source(capability, |source| compiler.inspect(source, architecture))?;
        let left = checks_left();
        let check = |prove::CheckLeft { at, subject, why }| Check {
            file: at.file.into(),
            line: at.line,
            column: at.column,
            subject,
            why,
        };
        let optimization = |it: &ir::Optimization| Optimization {
            file: it.at.file.into(),
            line: it.at.line,
            kind: it.kind,
            description: it.description.clone(),
        };
        let shared_bytes = usage.shared_bytes + plan.shared.dynamic_bytes as usize;
        let threads = plan.geometry.block.iter().product::<u32>() as usize;
        Ok(Report {
            kernel: variant.kernel.name,
            architecture: architecture.into(),
            registers: usage.registers,
            local_bytes: usage.local_bytes,
            spill_store_bytes: usage.spill_store_bytes,
            spill_load_bytes: usage.spill_load_bytes,
            serializes_wgmma: usage.serializes_wgmma,
            shared_bytes,
            shared_arrays: shared_map::of(&plan, &variant.module()?.shared, usage.shared_bytes),
            occupancy: known_card.and_then(|card| Occupancy::of(&card, threads, usage.registers, shared_bytes)),
            checks_left: left.len(),
            checks: left.into_iter().map(check).collect(),
            optimizations: variant.transformed().optimizations.iter().map(optimization).collect(),
            ptx,
        })
    })?
}

/// Calls `inspect` with the variant of this launch's own proof, whatever variants earlier launches have made.
fn with_variant<R>(
    plan: &Plan,
    request: &Request,
    arguments: &[Argument],
    settings: &Settings,
    inspect: impl FnOnce(&Variant, Box<dyn FnOnce() -> Vec<prove::CheckLeft> + '_>) -> R,
) -> Result<R> {
    let inputs = arguments.iter().map(Argument::without_device).collect::<Result<Vec<_>>>()?;
    let mut parameters = Parameters::default();
    // SAFETY: the plan is that of this launch, whose arguments are borrowed.
    let values = unsafe { plan.copy_parameters(request, &inputs, &mut parameters) };
    let (variant, checks_left) = plan.instance.own_variant(values, settings.all_checks);
    Ok(inspect(&variant, Box::new(checks_left)))
}

/// Compiles the text of a file that `WARPSMITH_DUMP` wrote, with the options in its first line. Tiles are compiled for
/// at least the first card that has them.
pub fn compile_dump(name: &str, dumped: &str, architecture: &str) -> Result<()> {
    let source = CudaSource::from_dump(name, dumped);
    let source = source.ok_or_else(|| Error::argument(format!("{name} does not start with NVRTC's options")))?;
    let least = if source.text.contains(crate::compile::emit::NEEDS_AMPERE) { ir::FIRST_CARD_WITH_TILES } else { 0 };
    Compiler::new(&Settings::read()?, None)?.image(&source, architecture_number(architecture)?.max(least)).map(drop)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel `{}` for {}", self.kernel, self.architecture)?;
        writeln!(f, "registers:     {}", self.registers)?;
        writeln!(f, "spills:        {} bytes stored, {} loaded", self.spill_store_bytes, self.spill_load_bytes)?;
        writeln!(f, "local memory:  {} bytes", self.local_bytes)?;
        if self.serializes_wgmma {
            writeln!(f, "tensor cores:  each `wgmma` waits for the one before, since registers are short")?;
        }
        writeln!(
            f,
            "shared memory: {} bytes{}",
            self.shared_bytes,
            if self.shared_arrays.is_empty() { "" } else { " at the peak" }
        )?;
        shared_map::draw(f, &self.shared_arrays, self.shared_bytes)?;
        self.occupancy.iter().try_for_each(|occupancy| writeln!(f, "occupancy:     {occupancy}"))?;
        if !self.optimizations.is_empty() {
            writeln!(f, "optimisations: {}", self.optimizations.len())?;
            self.optimizations.iter().try_for_each(|optimization| writeln!(f, "  {optimization}"))?;
        }
        write!(f, "checks left:   {}", self.checks_left)?;
        self.checks.iter().try_for_each(|check| write!(f, "\n  {check}"))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}: {}", self.file, self.line, self.column, self.subject, self.why)
    }
}

impl fmt::Display for Optimization {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.description)
    }
}
