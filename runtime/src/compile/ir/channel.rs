//! The memory through which the generated C reports faults and prints to the host.

/// The most words that a fault's message takes.
pub const FAULT_WORDS: usize = 32;

/// The most blocks that a [`GridBarrier`] serves. A B200 holds 4,736.
pub const MOST_RESIDENT_BLOCKS: usize = 8192;

/// The state that all threads of a launch share with the host. It lies in device memory, and the host resets it after
/// reading the fault record and the prints.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Channel {
    /// Set from 0 to 1 by the one thread that then fills the record.
    pub claimed: u64,
    /// How many words of the print buffer threads have asked for. An entry that ends past `print_capacity` is dropped.
    pub print_used: u64,
    pub print_capacity: u64,
    /// The address of the print buffer. An entry is `tag << 32 | (site + 1)` and then the site's words. The first entry
    /// that does not fit writes a zero in place of its first word, if that word still fits.
    pub prints: u64,
    /// The address of a [`FaultRecord`] in mapped host memory.
    pub record: u64,
    /// Where faulted threads write what must not reach the user's memory.
    pub sink: u64,
    /// The C's `HostChannel` ends before this field, and only a kernel with a grid barrier declares its type.
    pub grid_barrier: GridBarrier,
}

impl Channel {
    /// A channel with no fault and no prints.
    pub fn new(prints: u64, print_capacity: usize, record: u64) -> Self {
        let (print_capacity, grid_barrier) = (print_capacity as u64, GridBarrier::IDLE);
        Self { claimed: 0, print_used: 0, print_capacity, prints, record, sink: 0, grid_barrier }
    }
}

/// The state of `grid::sync()`, which `emit/support/grid_barrier.cuh` explains. Each launch leaves it idle, also one that
/// faults, so the host never resets it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridBarrier {
    weights: u64,
    ended_threads: [u32; MOST_RESIDENT_BLOCKS],
}

impl GridBarrier {
    pub const IDLE: Self = Self { weights: 0, ended_threads: [0; MOST_RESIDENT_BLOCKS] };
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FaultRecord {
    /// The site's index plus one, or 0 while there is no fault.
    pub site: u32,
    /// The tag that the launch passed.
    pub tag: u32,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub words: [u64; FAULT_WORDS],
}
