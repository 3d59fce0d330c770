//! The global, shared and constant memory that a block may touch. Every other address is a stray one.

use std::ops::Range;

/// What shared memory holds when a block starts.
const GARBAGE: u8 = 0xab;

/// An atomic on a smaller type works on the aligned word around it.
const ATOMIC_WORD: usize = 4;

/// The compiled library in memory. Mirrors `shim/addresses.h`.
#[repr(C)]
pub struct Image {
    start: usize,
    end: usize,
    globals: *const Global,
    global_count: usize,
}

/// A variable of the library, as AddressSanitizer lists it.
#[repr(C)]
struct Global {
    start: usize,
    bytes: usize,
    bytes_with_padding: usize,
    names_and_flags: [usize; 5],
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    ReadOnly,
    Writable,
    Shared,
}

pub struct Memory {
    regions: Vec<(Range<usize>, Kind)>,
    /// The addresses of the library. The compiler does not list every constant, so all of the library but its `padding`
    /// may be read.
    image: Range<usize>,
    padding: Vec<Range<usize>>,
}

/// The shared arrays of a block that has stopped for others to run.
#[derive(Default)]
pub struct SavedShared(Vec<(*mut u8, Vec<u8>)>);

impl SavedShared {
    /// # Safety
    ///
    /// The block must not have ended, and no thread may be running.
    pub unsafe fn restore(&self) {
        // SAFETY: the bytes were copied from there, and stay writable for as long as the block runs.
        self.0.iter().for_each(|(start, bytes)| unsafe { start.copy_from(bytes.as_ptr(), bytes.len()) });
    }
}

impl Memory {
    /// `global` has the addresses of each slice, and whether the kernel may write there.
    ///
    /// # Safety
    ///
    /// `image` must be that of a loaded library.
    pub unsafe fn new(image: &Image, global: &[(Range<usize>, bool)]) -> Self {
        // SAFETY: the library listed its globals when it was loaded. The shim has a global, so the list is never null.
        let globals = unsafe { std::slice::from_raw_parts(image.globals, image.global_count) };
        let kind = |is_writable| if is_writable { Kind::Writable } else { Kind::ReadOnly };
        let slices = global.iter().map(|(bytes, is_writable)| (bytes.clone(), kind(*is_writable)));
        Self {
            regions: globals.iter().map(|it| (it.start..it.start + it.bytes, Kind::Writable)).chain(slices).collect(),
            image: image.start..image.end,
            padding: globals.iter().map(|it| it.start + it.bytes..it.start + it.bytes_with_padding).collect(),
        }
    }

    /// Adds a shared array and fills it with garbage, unless another thread of the block has done so.
    ///
    /// # Safety
    ///
    /// The bytes must be writable for as long as the block runs.
    pub unsafe fn share(&mut self, start: *mut u8, bytes: usize) {
        let region = (start.expose_provenance()..start.addr() + bytes, Kind::Shared);
        if !self.regions.contains(&region) {
            self.regions.push(region);
            // SAFETY: the caller's promise.
            unsafe { start.write_bytes(GARBAGE, bytes) };
        }
    }

    /// Copies the block's shared arrays, since every block has them at the same addresses.
    pub fn save_shared(&self) -> SavedShared {
        let shared = self.regions.iter().filter(|(_, kind)| *kind == Kind::Shared);
        let copy = |bytes: &Range<usize>| {
            let start = std::ptr::with_exposed_provenance_mut::<u8>(bytes.start);
            // SAFETY: the caller of `share` vouched for the bytes, and `share` filled them.
            (start, unsafe { std::slice::from_raw_parts(start, bytes.len()) }.to_vec())
        };
        SavedShared(shared.map(|(bytes, _)| copy(bytes)).collect())
    }

    pub fn is_shared(&self, address: usize) -> bool {
        self.regions.iter().any(|(bytes, kind)| *kind == Kind::Shared && bytes.contains(&address))
    }

    /// What is wrong with an access to `start..end`, if anything.
    pub fn problem(&mut self, start: usize, end: usize, writes: bool) -> Option<&'static str> {
        let is_word = end - start == ATOMIC_WORD && start.is_multiple_of(ATOMIC_WORD);
        let holds = |bytes: &Range<usize>| match is_word {
            true => bytes.start < end && start < bytes.end && bytes.start < bytes.end,
            false => bytes.start <= start && end <= bytes.end,
        };
        let allows = |(bytes, kind): &(Range<usize>, Kind)| holds(bytes) && !(writes && *kind == Kind::ReadOnly);
        if let Some(position) = self.regions.iter().position(allows) {
            // The region moves towards the front, since the next access is likely to be in it too.
            self.regions.swap(position / 2, position);
            return None;
        }
        if self.regions.iter().any(|(bytes, _)| holds(bytes)) {
            return Some("a slice that is only lent for reading");
        }
        let is_padding = self.padding.iter().any(|padding| padding.start < end && start < padding.end);
        (writes || is_padding || !holds(&self.image)).then_some("outside every global, shared and constant array")
    }
}
