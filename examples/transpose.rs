//! Transposes a matrix through a static shared tile, so that both the reads and the writes of a warp are contiguous.

use warpsmith::prelude::*;

const TILE: usize = 32;
const ROWS_AT_ONCE: usize = 8;

#[kernel(block = (TILE, ROWS_AT_ONCE))]
fn transpose<T: DeviceCopy>(matrix: NdView<T, 2>, mut transposed: NdViewMut<T, 2>) {
    // The spare column puts the elements of a column in different banks.
    let mut tile = shared::array::<T>([TILE, TILE + 1]);
    let (t, corner, [height, width]) = (thread::idx(), block::idx(), matrix.shape());
    for row in (t.y..TILE).step_by(ROWS_AT_ONCE) {
        let (x, y) = (corner.x * TILE + t.x, corner.y * TILE + row);
        if x < width && y < height {
            tile[[row, t.x]] = matrix[[y, x]];
        }
    }
    block::sync();
    for row in (t.y..TILE).step_by(ROWS_AT_ONCE) {
        let (x, y) = (corner.x * TILE + row, corner.y * TILE + t.x);
        if x < width && y < height {
            transposed[[x, y]] = tile[[t.x, row]];
        }
    }
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let (width, height) = (100usize, 70usize);
    let values: Vec<f32> = (0..width * height).map(|i| i as f32).collect();
    let (matrix, mut transposed) = (dev.upload(&values)?, dev.zeros(values.len())?);
    let tiles = (width.div_ceil(TILE), height.div_ceil(TILE));
    transpose(matrix.view([height, width]), transposed.view_mut([width, height])).grid(tiles).run(&dev)?;

    let expected: Vec<f32> = (0..width * height).map(|i| values[i % height * width + i / height]).collect();
    assert_eq!(transposed.to_vec()?, expected);
    println!("transposed {height} rows of {width} on {dev}; plain Rust agrees");
    Ok(())
}
