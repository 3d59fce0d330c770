//! The indices and sizes that tell a thread where it is, inside a launch and outside one.

use crate::thread_number;
use warpsmith::{Result, prelude::*};

#[kernel]
fn locate(places: &mut [[Dim3; 6]], lanes: &mut [usize]) {
    let (at, all) = (thread::global_idx(), grid::threads());
    let slot = at.x + all.x * (at.y + all.y * at.z);
    places[slot] = [thread::idx(), block::idx(), at, block::dim(), grid::dim(), all];
    lanes[slot] = warp::lane();
}

#[device]
fn alone(counter: &mut [u32]) -> (usize, usize, u32, u32, u32) {
    let mut staged = shared::array::<u32>(1);
    staged[0] = counter.atomic_add(0, 5);
    block::sync();
    (thread_number(), grid::threads().x, block::sum(staged[0]), warp::shuffle_down(9, 1), warp::ballot(true))
}

#[test]
fn a_host_test_is_a_launch_of_one_thread() {
    let mut counter = [7];
    assert_eq!(alone(&mut counter).value(), (0, 1, 7, 9, 1));
    assert_eq!(counter, [12]);
}

#[test]
#[should_panic(expected = "index out of bounds: the len is 0 but the index is 0")]
fn outside_a_launch_a_bad_index_is_an_ordinary_panic() {
    alone(&mut []).value();
}

testkit::on_each_back_end! {
    fn each_thread_knows_where_it_is(dev: &Device) -> Result<()> {
        let dim3 = |[x, y, z]: [usize; 3]| Dim3 { x, y, z };
        for (grid, block) in [([2, 3, 4], [5, 3, 7]), ([3, 1, 2], [64, 2, 1]), ([1, 2, 1], [1, 40, 1])] {
            let all: [usize; 3] = std::array::from_fn(|axis| grid[axis] * block[axis]);
            let count = all.iter().product();
            let (mut places, mut lanes) = (dev.zeros(count)?, dev.zeros(count)?);
            locate(&mut places, &mut lanes)
                .grid((grid[0], grid[1], grid[2]))
                .block((block[0], block[1], block[2]))
                .run(dev)?;
            for (slot, (place, lane)) in places.to_vec()?.into_iter().zip(lanes.to_vec()?).enumerate() {
                let at = [slot % all[0], slot / all[0] % all[1], slot / all[0] / all[1]];
                let own: [usize; 3] = std::array::from_fn(|axis| at[axis] % block[axis]);
                assert_eq!(
                    place,
                    [own, std::array::from_fn(|axis| at[axis] / block[axis]), at, block, grid, all].map(dim3)
                );
                assert_eq!(lane, (own[0] + block[0] * own[1] + block[0] * block[1] * own[2]) % warp::SIZE);
            }
        }
        Ok(())
    }
}
