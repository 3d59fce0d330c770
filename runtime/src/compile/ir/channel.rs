//! The memory through which the generated C reports faults and prints to the host.

/// The most words that a fault's message takes.
pub const FAULT_WORDS: usize = 32;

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
