//! Refuses a block or a grid that no device can start, with the request and the limit.

use super::request::{BlockSize, GridSize, Request};
use crate::{Error, Result};

const BLOCK_THREADS: usize = 1024;
const BLOCK_SIZE: [usize; 3] = [1024, 1024, 64];
const GRID_SIZE: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];

const AXES: [char; 3] = ['x', 'y', 'z'];

pub(in crate::host) fn block(request: &Request) -> Result<[u32; 3]> {
    let name = request.kernel.name;
    let size = match request.block {
        BlockSize::Size(size) => size,
        BlockSize::Missing => [0; 3],
        BlockSize::Conflict { first, second } => {
            let (first, second) = (shown(first), shown(second));
            let message = format!("kernel `{name}` already has a block of {first}, so it cannot have one of {second}");
            return Err(Error::argument(message));
        }
    };
    let threads = size.iter().fold(1u128, |product, &extent| product.saturating_mul(extent as u128));
    let refuse = |why| Err(Error::limit(format!("kernel `{name}` is launched with a block of {}{why}", shown(size))));
    if threads == 0 {
        return refuse(", but a block needs at least 1 thread".into());
    }
    if threads > BLOCK_THREADS as u128 {
        return refuse(format!(", which is {threads} threads, but the limit is {BLOCK_THREADS} threads in a block"));
    }
    if let Some(axis) = (0..3).find(|&axis| size[axis] > BLOCK_SIZE[axis]) {
        return refuse(format!(", but the limit along {} is {}", AXES[axis], BLOCK_SIZE[axis]));
    }
    Ok(size.map(|extent| extent as u32))
}

pub(in crate::host) fn grid(request: &Request, block: [u32; 3]) -> Result<[u32; 3]> {
    let size = match request.grid {
        GridSize::Blocks(blocks) => blocks,
        GridSize::Threads(threads) => std::array::from_fn(|axis| threads[axis].div_ceil(block[axis] as usize)),
    };
    if size.contains(&0) {
        return Ok([0; 3]);
    }
    if let Some(axis) = (0..3).find(|&axis| size[axis] > GRID_SIZE[axis]) {
        let (name, blocks, along, limit) = (request.kernel.name, size[axis], AXES[axis], GRID_SIZE[axis]);
        let asked = format!("kernel `{name}` is launched with a grid of {blocks} blocks along {along}");
        return Err(Error::limit(format!("{asked}, but the limit is {limit}")));
    }
    Ok(size.map(|extent| extent as u32))
}

fn shown([x, y, z]: [usize; 3]) -> String {
    format!("{x} x {y} x {z}")
}
