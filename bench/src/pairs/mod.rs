//! Kernels written as a new user would write them, each beside a twin in CUDA C.
//!
//! A Rust kernel here is written once, from the manual, and never changed to suit the compiler. Its twin has the same
//! algorithm and launch shape, and is never weakened.
//!
//! To add a pair, write a module with a `PAIR` as `scatter_add.rs` does, and name it in a group of [`GROUPS`].

mod bfs;
mod csr;
mod elementwise;
mod ell;
mod embedding;
mod half_axpy;
mod harness;
mod hash_probe;
mod interpolate;
mod nbody;
mod neighbours;
mod pagerank;
mod particles;
mod pcg;
mod rms_norm;
mod scan;
mod scatter_add;
mod strided;
mod tree;
mod unseen;

pub use harness::Selection;
use harness::{Group, Summary};

const GROUPS: &[Group] = &[
    Group {
        name: "irregular",
        summary: Summary::Geomean,
        pairs: &[
            nbody::PAIR,
            tree::PAIR,
            neighbours::PAIR,
            scatter_add::PAIR,
            csr::THREAD_PER_ROW,
            csr::WARP_PER_ROW,
            ell::PAIR,
            embedding::PAIR,
            scan::PAIR,
            half_axpy::PAIR,
            rms_norm::PAIR,
            pcg::PAIR,
            bfs::PAIR,
            pagerank::PAIR,
            particles::PAIR,
            hash_probe::PAIR,
            interpolate::PAIR,
        ],
    },
    Group { name: "unseen", summary: Summary::Geomean, pairs: unseen::PAIRS },
    Group { name: "elementwise", summary: Summary::EachRatio, pairs: &[elementwise::F32, elementwise::BF16] },
    Group { name: "strided", summary: Summary::EachRatio, pairs: &[strided::PAIR] },
];
