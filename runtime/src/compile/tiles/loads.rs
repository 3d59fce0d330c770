//! Awaits a loaded tile as late as possible, so that its copy overlaps with others, such as the first ones of a pipeline.

use super::rounds::uses_tile;
use super::{copies_of, role_of};
use crate::compile::ir::{Kernel, Reach, Stmt, TileRole, jumps_out};

pub fn await_late(kernel: &mut Kernel, reach: &Reach) {
    let mut body = std::mem::take(&mut kernel.body);
    sink_in(&mut body, kernel, reach);
    kernel.body = body;
}

fn sink_in(list: &mut [Stmt], kernel: &Kernel, reach: &Reach) {
    for position in (0..list.len()).rev() {
        list[position].bodies_mut().into_iter().for_each(|body| sink_in(body, kernel, reach));
        let awaited =
            (role_of(&list[position]) == Some(TileRole::AwaitLoad)).then(|| list[position].expressions()[0].as_var());
        let Some(tile) = awaited.flatten() else { continue };
        let pointers = copies_of(tile, kernel, reach).collect();
        let needs_it =
            |stmt: &Stmt| jumps_out(std::slice::from_ref(stmt)) || stmt.any(&mut |inner| uses_tile(inner, &pointers));
        let passed = list[position + 1..].iter().take_while(|stmt| !needs_it(stmt)).count();
        list[position..=position + passed].rotate_left(1);
    }
}
