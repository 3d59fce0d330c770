//! Finding the driver and NVRTC in each kind of installation, and the errors where they are missing or do not fit.

use super::{build_library, install_fake_driver, launch_once};
use crate::support::{Child, Folder, holds};
use std::path::{Path, PathBuf};
use std::{env, fs, os::unix};
use warpsmith::prelude::*;

/// The folder that holds NVRTC `major`: the one that the environment `variable` names, or pip's folder below that.
fn nvrtc_folder(variable: &str, major: u32) -> PathBuf {
    let root = PathBuf::from(env::var_os(variable).unwrap_or_else(|| panic!("{variable} must name NVRTC {major}")));
    let folders = ["", "nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"].map(|below| root.join(below));
    let found = folders.into_iter().find(|folder| folder.join(format!("libnvrtc.so.{major}")).exists());
    found.unwrap_or_else(|| panic!("{variable} holds no NVRTC {major}")).canonicalize().unwrap()
}

fn link(library_folder: &Path, at: &Path) {
    fs::create_dir_all(at.parent().unwrap()).unwrap();
    unix::fs::symlink(library_folder, at).unwrap();
}

#[test]
#[ignore = "needs a C compiler"]
fn the_simulator_stands_in_only_where_the_driver_sees_no_card() {
    let mut child = Child::running(launch_once);
    let _driver = install_fake_driver(&mut child);
    holds(&child.with("FAKE_INIT", "100").succeeds(), &["device: the simulator"]);
    holds(&child.with("FAKE_INIT", "803").output(), &["result: the GPU cannot be used", "803", "WARPSMITH_DEVICE=sim"]);
    holds(&child.with("FAKE_INIT", "").with("FAKE_VERSION", "11080").output(), &["CUDA 11.8", "needs 12.0"]);
    holds(&child.with("FAKE_INIT", "100").with("WARPSMITH_DEVICE", "cuda").output(), &["there is no CUDA GPU"]);
}

#[test]
#[ignore = "needs a C compiler"]
fn a_missing_or_broken_nvrtc_is_an_error_with_the_places_tried() {
    let mut child = Child::running(launch_once);
    let (_driver, empty) = (install_fake_driver(&mut child), Folder::new("nvrtc"));
    child.with("WARPSMITH_NVRTC", &empty.0);
    holds(&child.output(), &["no usable NVRTC", empty.0.to_str().unwrap(), "pip install", "nvidia-cuda-nvrtc==13"]);
    holds(
        &child.with("FAKE_VERSION", "12040").output(),
        &["libnvrtc.so.12", "nvidia-cuda-nvrtc-cu12", "WARPSMITH_DEVICE=sim"],
    );
    fs::write(empty.0.join("libnvrtc.so.12"), "not a library").unwrap();
    holds(&child.output(), &["result: cannot load NVRTC from", "libnvrtc.so.12"]);
}

#[test]
#[ignore = "needs a C compiler, NVRTC 13 in WARPSMITH_NVRTC and NVRTC 12 in TEST_NVRTC_12"]
fn nvrtc_must_suit_the_driver_and_the_card() {
    let mut child = Child::running(launch_once);
    let (_driver, both) = (install_fake_driver(&mut child), Folder::new("nvrtc"));
    link(&nvrtc_folder("WARPSMITH_NVRTC", 13), &both.0.join("nvidia/cu13/lib"));
    child.with("WARPSMITH_NVRTC", &both.0).with("FAKE_VERSION", "12040");
    holds(&child.output(), &["is NVRTC 13.", "the driver supports only CUDA 12.4"]);

    link(&nvrtc_folder("TEST_NVRTC_12", 12), &both.0.join("nvidia/cuda_nvrtc/lib"));
    holds(&child.succeeds(), &["loaded NVRTC 12.", "image: CUBIN"]);
    holds(&child.with("FAKE_VERSION", "13000").succeeds(), &["loaded NVRTC 13.", "image: CUBIN"]);
    holds(&child.with("FAKE_ARCHITECTURE", "70").succeeds(), &["loaded NVRTC 12.", "for sm_70"]);
    holds(&child.with("FAKE_ARCHITECTURE", "990").succeeds(), &["for compute_", "image: PTX"]);
}

#[test]
#[ignore = "needs a C compiler, NVRTC 13 in WARPSMITH_NVRTC and NVRTC 12 in TEST_NVRTC_12"]
fn nvrtc_is_found_in_toolkit_conda_and_pip_layouts() {
    let mut child = Child::running(launch_once);
    let _driver = install_fake_driver(&mut child);
    child.with("WARPSMITH_NVRTC", "").with("PATH", "").with("PYENV_ROOT", "");
    for (variable, major, wheel) in [("WARPSMITH_NVRTC", 13, "cu13"), ("TEST_NVRTC_12", 12, "cuda_nvrtc")] {
        let library = nvrtc_folder(variable, major);
        let pip = format!("python3.12/site-packages/nvidia/{wheel}/lib");
        let layouts = [
            ("CUDA_HOME", "lib64".into()),
            ("CONDA_PREFIX", "lib".into()),
            ("VIRTUAL_ENV", format!("lib/{pip}")),
            ("VIRTUAL_ENV", format!("lib64/{pip}")),
            ("PYTHONUSERBASE", format!("lib/{pip}")),
            ("PYENV_ROOT", format!("versions/3.12.1/lib/{pip}")),
        ];
        for (root_variable, below) in layouts {
            let root = Folder::new("root");
            link(&library, &root.0.join(below));
            let output = child.with(root_variable, &root.0).succeeds();
            holds(&output, &[&format!("loaded NVRTC {major}."), library.to_str().unwrap()]);
            child.with(root_variable, "");
        }
    }
}

#[test]
#[ignore = "needs a C compiler and NVRTC 13 in WARPSMITH_NVRTC"]
fn nvrtc_is_found_behind_the_python_on_the_path() {
    let mut child = Child::running(launch_once);
    let (_driver, library) = (install_fake_driver(&mut child), nvrtc_folder("WARPSMITH_NVRTC", 13));
    let managers = [("bin/python", ""), ("shims/python3", "versions/3.12.1"), ("shims/python", "installs/python/3.12")];
    for (python, installation) in managers {
        let root = Folder::new("root");
        link(&library, &root.0.join(installation).join("lib/python3.12/site-packages/nvidia/cu13/lib"));
        link(&env::current_exe().unwrap(), &root.0.join(python));
        child.with("WARPSMITH_NVRTC", "").with("PYENV_ROOT", "").with("PATH", root.0.join(python).parent().unwrap());
        holds(&child.succeeds(), &[library.to_str().unwrap()]);
    }
}

#[kernel(block = 1)]
fn last_of(values: [u32; 1100], out: &mut [u32]) {
    out[0] = values[1099];
}

#[test]
#[ignore = "needs a C compiler, NVRTC 12.0 in TEST_NVRTC_12_0 and a later one in TEST_NVRTC_12"]
fn nvrtc_12_0_lowers_the_limit_on_parameters() {
    let mut child = Child::running(|| {
        let dev = Device::auto()?;
        let mut out = dev.zeros(1)?;
        println!("report: {:?}", last_of([0; 1100], &mut out).grid(1).compile_for("sm_90").map(drop));
        last_of([0; 1100], &mut out).grid(1).run(&dev)
    });
    let _driver = install_fake_driver(&mut child);
    holds(&child.with("WARPSMITH_NVRTC", nvrtc_folder("TEST_NVRTC_12", 12)).succeeds(), &["report: Ok"]);
    let output = child.with("WARPSMITH_NVRTC", nvrtc_folder("TEST_NVRTC_12_0", 12)).output();
    assert_eq!(output.matches("4428 bytes of parameters, but the limit is 4096").count(), 2, "{output}");
}

#[test]
#[ignore = "needs a C compiler"]
fn a_stub_before_the_driver_on_the_loaders_path_is_named() {
    let mut child = Child::running(launch_once);
    let (driver, stubs) = (install_fake_driver(&mut child), Folder::new("stubs"));
    let functions = ["cuInit", "cuGetErrorName", "cuGetErrorString"];
    let source = functions.map(|name| format!("int {name}(void) {{ return 34; }}\n")).concat();
    build_library(&source, &stubs.0.join("libcuda.so"));
    let output = child.with("LD_LIBRARY_PATH", env::join_paths([&stubs.0, &driver.0]).unwrap()).output();
    holds(&output, &["the GPU cannot be used", "stub", stubs.0.to_str().unwrap(), "LD_LIBRARY_PATH"]);
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn a_launch_that_the_driver_refuses_is_explained() {
    let mut child = Child::running(launch_once);
    let _driver = install_fake_driver(&mut child);
    for sticky in ["226", "700", "721", "810"] {
        holds(&child.with("FAKE_LAUNCH", sticky).output(), &[&format!("error {sticky}"), "must restart"]);
    }
    assert!(!child.with("FAKE_LAUNCH", "701").output().contains("must restart"));
    child.with("FAKE_LAUNCH", "1").with("FAKE_SHARED_BYTES", "232452");
    holds(&child.output(), &["needs 232452 bytes of shared memory", "the limit is 232448"]);
    child.with("FAKE_LAUNCH", "2").with("FAKE_LOCAL_BYTES", "262144");
    holds(&child.output(), &["262144 bytes of local memory", "204800 threads", "53687091200 bytes"]);
}
