//! `grid::sync()`. The other blocks must learn when a block has ended, so in a kernel with this barrier every way out
//! goes through `leave_grid`: a `return`, the end of the body, and a fault.

use super::Emitter;
use super::helpers::Helper;

/// The names that `support/grid_barrier.cuh` defines.
pub(super) const NAMES: [&str; 3] = ["GridBarrier", "sync_grid", "leave_grid"];

/// How the other helpers end a thread.
const EXIT: &str = r#"asm volatile("exit;" ::: "memory");"#;

impl Emitter<'_> {
    pub(super) fn sync_grid(&mut self) {
        self.call_grid_helper("sync_grid");
    }

    pub(super) fn leave_grid(&mut self) {
        self.call_grid_helper("leave_grid");
    }

    fn call_grid_helper(&mut self, name: &str) {
        self.helper(Helper::GridBarrier);
        let reporter = self.reporter();
        self.line(&format!("{name}({reporter});"));
    }

    /// The `definition` of a helper that ends a thread, as this kernel needs it.
    pub(super) fn with_its_exit(&mut self, definition: &str) -> String {
        if !self.syncs_grid {
            return definition.into();
        }
        self.helper(Helper::GridBarrier);
        definition.replace(EXIT, "leave_grid(reporter);")
    }
}

#[test]
fn the_c_has_room_for_as_many_blocks_as_the_host_allows() {
    let field = format!("unsigned ended_threads[{}];", crate::compile::ir::MOST_RESIDENT_BLOCKS);
    assert!(include_str!("support/grid_barrier.cuh").contains(&field));
}
