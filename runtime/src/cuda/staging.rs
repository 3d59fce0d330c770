//! Copies to a device that neither wait nor borrow their source.
//!
//! The driver may wait for the stream before a copy from pageable memory, and does not promise to be done with that
//! memory when it returns. So the bytes go through pinned blocks, which are used in turn.

use super::{PageLocked, copy_to_device};
use crate::Result;
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaEvent, CudaStream};
use std::collections::VecDeque;
use std::sync::Arc;

/// The size of a pinned block: four times all of constant memory.
const BLOCK_BYTES: usize = 256 << 10;

/// When this many blocks are full of copies that have not run, the host waits.
const MOST_BLOCKS: usize = 64;

/// The pinned blocks of one stream. The owner must wait for the stream before dropping them.
pub(crate) struct Staging {
    stream: Arc<CudaStream>,
    /// The last block is being filled. Each of the others has an event that was recorded after its copies.
    blocks: VecDeque<(PageLocked, CudaEvent)>,
    /// How many bytes of the last block are still free.
    room: usize,
}

impl Staging {
    pub fn new(stream: &Arc<CudaStream>) -> Self {
        Self { stream: stream.clone(), blocks: VecDeque::new(), room: 0 }
    }

    /// # Safety
    ///
    /// `to` must have room for `bytes` until the stream has done the copy.
    pub unsafe fn copy(&mut self, mut bytes: &[u8], mut to: CUdeviceptr) -> Result<()> {
        while !bytes.is_empty() {
            if self.room < bytes.len().min(BLOCK_BYTES) {
                self.next_block()?;
            }
            let (block, _) = self.blocks.back().expect("there is room only in a block");
            let (part, rest) = bytes.split_at(bytes.len().min(self.room));
            // SAFETY: the part fits the unused end of the block, which stays as it is until its event is done.
            unsafe {
                let staged = block.data().add(BLOCK_BYTES - self.room);
                staged.copy_from_nonoverlapping(part.as_ptr(), part.len());
                self.room -= part.len().next_multiple_of(16);
                copy_to_device(&self.stream, staged, to, part.len())?;
            }
            (bytes, to) = (rest, to + part.len() as u64);
        }
        Ok(())
    }

    fn next_block(&mut self) -> Result<()> {
        if let Some((_, filled)) = self.blocks.back() {
            filled.record(&self.stream)?;
        }
        match self.blocks.front() {
            Some((_, oldest)) if self.blocks.len() == MOST_BLOCKS || oldest.try_is_complete()? => {
                oldest.synchronize()?;
                self.blocks.rotate_left(1);
            }
            _ => {
                let context = self.stream.context();
                self.blocks.push_back((PageLocked::new(context, BLOCK_BYTES)?, context.new_event(None)?));
            }
        }
        self.room = BLOCK_BYTES;
        Ok(())
    }
}
