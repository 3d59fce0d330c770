//! Finds NVRTC, if possible without loading it, since loading takes far longer than reading a kernel from the cache.

use super::driver::Version;
use super::nvrtc::{Nvrtc, builtins_beside};
use crate::{Error, Result, settings};
use std::path::{Path, PathBuf};

/// The major versions that are looked for, best first.
const MAJORS: [u32; 2] = [13, 12];

/// Where toolkits and conda keep libraries, below their root.
const LIBRARY_FOLDERS: [&str; 8] =
    ["", "lib64", "lib", "lib/*-linux-gnu", "targets/*/lib", "bin", "bin/x64", "Library/bin"];

/// Where Python keeps packages, below its root.
const PACKAGE_FOLDERS: [&str; 4] = ["", "lib/python*/*-packages", "lib64/python*/*-packages", "Lib/site-packages"];

/// Where pyenv, asdf and mise keep the roots of their Pythons, below their own roots.
const MANAGED_PYTHONS: [&str; 2] = ["versions/*", "installs/python/*"];

/// Where NVIDIA's wheels keep libraries, among the packages.
const WHEEL_FOLDERS: [&str; 3] = ["nvidia/cu*/lib", "nvidia/cu*/bin", "nvidia/cu*/bin/x86_64"];

pub(super) struct Located {
    pub path: PathBuf,
    major: u32,
    /// A text for the cache's keys, which differs between any two releases.
    pub identity: String,
}

impl Located {
    /// Whether this is NVRTC 12.0. The library is loaded only if its folder holds the built-ins of 12.0.
    pub fn is_12_0(&self) -> bool {
        let release = Version(12, 0);
        self.major == 12
            && builtins_beside(&self.path, release).exists()
            && Nvrtc::load(&self.path).is_ok_and(|nvrtc| nvrtc.version == release)
    }
}

/// The GPU that NVRTC must suit.
#[derive(Clone, Copy)]
pub(super) struct TargetGpu {
    pub driver: Version,
    pub architecture: u32,
}

impl TargetGpu {
    /// Why an NVRTC of this major version cannot be used, or `None` if it can.
    fn objection(self, major: u32) -> Option<String> {
        let Self { driver, architecture } = self;
        if major > driver.major() {
            Some(format!("the driver supports only CUDA {driver}"))
        } else {
            (major >= 13 && architecture < 75).then(|| format!("it no longer compiles for sm_{architecture}"))
        }
    }
}

/// Finds the first NVRTC that suits `target`. If `WARPSMITH_NVRTC` gives a `setting`, no other place is tried.
pub(super) fn locate(setting: Option<&Path>, target: Option<TargetGpu>) -> Result<Located> {
    if setting.is_some_and(|setting| setting.as_os_str() == "off") {
        return Err(Error::setup("WARPSMITH_NVRTC is `off`, so there is no NVRTC to compile kernels".into()));
    }
    let objection = |major| target.and_then(|target| target.objection(major));
    let roots = setting.map_or_else(usual_roots, |path| vec![path.into()]);
    let files = roots.iter().flat_map(|root| libraries_below(root)).map(|path| examine(&path));
    // The last resort is to load by name, since the system's loader knows folders that no variable names.
    let by_name = MAJORS.iter().filter(|_| setting.is_none()).filter_map(|&major| load(file_name(major).into()).ok());

    let mut problems = Vec::new();
    for found in files.chain(by_name.map(Ok)) {
        let problem = match found {
            Err(error) => error.to_string(),
            Ok(found) => {
                let Some(why) = objection(found.major) else { return Ok(found) };
                let version = Nvrtc::load(&found.path).map_or(found.major.to_string(), |it| it.version.to_string());
                format!("{} is NVRTC {version}, but {why}", found.path.display())
            }
        };
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    let wanted = MAJORS.into_iter().find(|&major| objection(major).is_none()).unwrap_or(12);
    Err(not_found(&problems, &roots, setting.is_some(), wanted, target))
}

fn not_found(
    problems: &[String],
    roots: &[PathBuf],
    from_setting: bool,
    major: u32,
    target: Option<TargetGpu>,
) -> Error {
    let mut message = String::from("found no usable NVRTC, the library that compiles kernels for the GPU\n");
    message.extend(problems.iter().map(|problem| format!("{problem}\n")));
    let places = if from_setting { "what WARPSMITH_NVRTC names" } else { "the loader's path and below" };
    message += &format!("Looked for {} in {places}:\n", file_name(major));
    message.extend(roots.iter().map(|root| format!("    {}\n", root.display())));
    let wheel = if major == 12 { "nvidia-cuda-nvrtc-cu12".into() } else { format!("\"nvidia-cuda-nvrtc=={major}.*\"") };
    // A report and a precompiled file have no GPU, and need NVRTC on the simulator too.
    let alternative = target.map_or("", |_| " To use the simulator, set WARPSMITH_DEVICE=sim.");
    Error::setup(format!(
        "{message}Install the CUDA {major} toolkit, or run `pip install {wheel}` or `conda install cuda-nvrtc={major}`. \
         WARPSMITH_NVRTC names the library's file or folder.{alternative}"
    ))
}

fn file_name(major: u32) -> String {
    if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") }
}

fn examine(path: &Path) -> Result<Located> {
    let unreadable = |error| Error::setup(format!("cannot read {}: {error}", path.display()));
    let path = path.canonicalize().map_err(unreadable)?;
    let size = path.metadata().map_err(unreadable)?.len();
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    match MAJORS.into_iter().find(|&major| name.starts_with(&file_name(major))) {
        Some(major) => Ok(Located { path, major, identity: format!("{name} of {size} bytes") }),
        None => load(path),
    }
}

fn load(path: PathBuf) -> Result<Located> {
    let version = Nvrtc::load(&path)?.version;
    if version.major() < 12 {
        return Err(Error::setup(format!("{} is NVRTC {version}, but warpsmith needs 12.0 or later", path.display())));
    }
    Ok(Located { path, major: version.major(), identity: format!("NVRTC {version}") })
}

fn usual_roots() -> Vec<PathBuf> {
    let list = |name| settings::path(name).map_or(Vec::new(), |value| std::env::split_paths(&value).collect());
    let mut roots = list(if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" });
    roots.extend(
        ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"].map(list).concat(),
    );
    if cfg!(unix) {
        roots.extend(["usr/local/cuda", "usr/local/cuda-*", "opt/cuda"].iter().flat_map(|it| expand("/".as_ref(), it)));
        let has_tool = |folder: &PathBuf| ["nvcc", "python3", "python"].iter().any(|tool| folder.join(tool).exists());
        roots.extend(list("PATH").into_iter().filter(has_tool).filter_map(|folder| Some(folder.parent()?.into())));
        roots.extend(["PYENV_ROOT", "PYTHONUSERBASE"].map(list).concat());
        roots.extend(settings::path("HOME").map(|home| home.join(".local")));
        roots.extend(["/usr/local", "/usr"].map(PathBuf::from));
    }
    // A relative entry would load code from wherever the program happens to be started.
    let mut seen = std::collections::HashSet::new();
    roots.retain(|root| root.is_absolute() && seen.insert(root.clone()));
    roots
}

fn libraries_below(root: &Path) -> Vec<PathBuf> {
    if root.is_file() {
        return vec![root.into()];
    }
    let pythons = [""].into_iter().chain(MANAGED_PYTHONS).flat_map(|pattern| expand(root, pattern));
    let packages = pythons.flat_map(|python| PACKAGE_FOLDERS.map(|pattern| expand(&python, pattern)).concat());
    let wheels = packages.flat_map(|folder| WHEEL_FOLDERS.map(|pattern| expand(&folder, pattern)).concat());
    let folders: Vec<_> = LIBRARY_FOLDERS.iter().flat_map(|pattern| expand(root, pattern)).chain(wheels).collect();
    let named = |major| folders.iter().map(move |folder| folder.join(file_name(major)));
    MAJORS.into_iter().flat_map(named).filter(|file| file.is_file()).collect()
}

/// The folders below `root` that match `pattern`, whose parts may each hold one `*`. Later versions come first.
fn expand(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut folders = vec![root.to_path_buf()];
    for part in pattern.split_terminator('/') {
        folders = folders.iter().flat_map(|folder| children(folder, part)).filter(|child| child.is_dir()).collect();
    }
    folders
}

fn children(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let Some((start, end)) = pattern.split_once('*') else { return vec![folder.join(pattern)] };
    let names = folder.read_dir().into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name.starts_with(start) && name.ends_with(end)).collect();
    names.sort();
    names.iter().rev().map(|name| folder.join(name)).collect()
}
