//! Views in device code.

use crate::harness::assert_fails;
use warpsmith::{Result, prelude::*};

const TABLE: [u32; 6] = [1, 2, 3, 4, 5, 6];

#[device]
fn sum(line: NdView<u32, 1>) -> u32 {
    (0..line.len()).map(|i| line[i]).sum()
}

#[device]
fn column(matrix: NdView<u32, 2>, col: usize) -> NdView<u32, 1> {
    matrix.permuted([1, 0]).at(col)
}

#[device]
fn fill(mut line: NdViewMut<u32, 1>, value: u32) {
    for i in 0..line.len() {
        line[[i]] = value;
    }
}

#[device]
struct Pair<'a> {
    left: NdView<'a, u32, 1>,
    right: Option<NdView<'a, u32, 1>>,
}

#[device]
trait Source {
    fn total(&self) -> u32;
}

#[device]
impl<const N: usize> Source for NdView<'_, u32, N> {
    fn total(&self) -> u32 {
        let (shape, mut total) = (self.shape(), 0);
        for mut rest in 0..self.len() {
            let mut index = [0; N];
            for axis in (0..N).rev() {
                (index[axis], rest) = (rest % shape[axis], rest / shape[axis]);
            }
            total += self[index];
        }
        total
    }
}

#[device]
fn total_of<S: Source>(source: S) -> u32 {
    source.total()
}

gives! {
    fn a_view_tells_its_axes(out: &mut [usize]) = [2, 3, 3, 1, 6, 0, 1], {
        let matrix = TABLE.view([2, 3]);
        out[..2].copy_from_slice(&matrix.shape());
        out[2..4].copy_from_slice(&matrix.strides());
        (out[4], out[5]) = (matrix.len(), matrix.is_empty() as usize);
        out[6] = matrix.narrow(1, 3..).is_empty() as usize;
    }

    fn helpers_take_and_give_views(out: &mut [u32]) = [6, 15, 7, 11, 21], {
        let matrix = TABLE.view([2, 3]);
        (out[0], out[1], out[2]) = (sum(matrix.at(0)), sum(matrix.at(1)), sum(column(matrix, 1)));
        out[3] = sum(matrix.narrow(1, 1..=2).narrow(0, 1..).at(0));
        out[4] = total_of(TABLE.view([1, 2, 1, 3, 1, 1]));
    }

    fn a_mutable_view_is_lent_again(out: &mut [u32]) = [1, 1, 9, 2, 2, 13], {
        let mut matrix = out.view_mut([2, 3]);
        fill(matrix.at_mut(0), 1);
        fill(matrix.reborrow().narrow(1, ..2).at_mut(1), 2);
        let mut set = |row, value| matrix[[row, matrix.shape()[1] - 1]] += value;
        set(0, 8);
        set(1, 2);
        matrix[[1, 2]] += sum(matrix.as_view().at(0));
    }

    fn axes_may_be_chosen_while_the_kernel_runs(out: &mut [u32]) = [15, 16, 4, 2], {
        let matrix = TABLE.view([2, 3]);
        for axis in out[0] as usize..2 {
            out[axis] = matrix.narrow(axis, 1..).total();
            out[3 - axis] = matrix.permuted([axis, 1 - axis])[[0, 1]];
        }
    }

    fn a_view_in_a_variable_changes(out: &mut [u32]) = [21, 20, 18, 2, 99], {
        let own = [7; 4];
        let mut line = TABLE.view([6]);
        for total in &mut out[..3] {
            *total = sum(line);
            line = line.narrow(0, 1..);
        }
        let pair = Pair { left: if out[0] > 0 { TABLE.view_strided([2], [0]) } else { own.view([4]) }, right: None };
        (out[3], out[4]) = (sum(pair.left), pair.right.map_or(99, sum));
    }

    fn local_and_shared_arrays_have_views(out: &mut [u32]) = [5, 0, 5, 0, 3], {
        let (mut own, mut tile) = (local::array::<u32>(4), shared::array::<u32>([2, 2]));
        fill(own.view_strided_mut([own.len() / 2], [2]), 5);
        out[..4].copy_from_slice(&own);
        tile.flat_mut().view_mut([2, 2]).permuted([1, 0])[[0, 1]] = 3;
        out[4] = tile[[1, 0]];
    }
}

fails! {
    an_index_names_its_axis: "along axis 1: the len is 3 but the index is 3", |x| TABLE.view([2, 3])[[0, 2 + x as usize]];
}

#[kernel(block = 4)]
fn count_pairs(pairs: NdView<usize, 2>, mut counts: NdViewMut<u32, 2>) {
    let pair = pairs.at(thread::idx().x);
    counts.atomic_add([pair[0], pair[1]], 1);
}

#[kernel(block = 2)]
fn staged(x: NdView<u32, 2>, mut y: NdViewMut<u32, 1>) {
    let (mut line, t) = (shared::dynamic_array::<u32>(x.shape()[0]), thread::idx().x);
    let mut all = local::dynamic_array::<u32>(x.len());
    all.fill(10);
    line[t] = sum(x.at(t));
    block::sync();
    y[t] = line[1 - t] + all.iter().sum::<u32>();
}

testkit::on_each_back_end! {
    fn a_mutable_view_has_the_atomics(dev: &Device) -> Result<()> {
        let (pairs, mut counts) = (dev.upload(&[0, 1, 1, 0, 0, 1, 0, 2])?, dev.zeros(6)?);
        count_pairs(pairs.view([4, 2]), counts.view_mut([2, 3])).grid(1).run(dev)?;
        assert_eq!(counts.to_vec()?, [0, 2, 1, 1, 0, 0]);
        let too_narrow = count_pairs(pairs.view([4, 2]), counts.view_mut([3, 2])).grid(1).run(dev);
        assert_fails(too_narrow, &["along axis 1: the len is 2 but the index is 2", "methods.rs"]);
        Ok(())
    }

    fn a_views_shape_sizes_an_array(dev: &Device) -> Result<()> {
        let mut y = dev.zeros(2)?;
        staged(dev.upload(&TABLE)?.view([2, 3]), y.view_mut([2])).grid(1).run(dev)?;
        assert_eq!(y.to_vec()?, [75, 66]);
        Ok(())
    }
}

#[kernel(block = 2)]
fn mirror(mut x: NdViewMut<u32, 2>) {
    let t = thread::idx().x;
    x[[t, 1 - t]] = x.as_view().permuted([1, 0])[[t, 1 - t]];
}

#[kernel(block = 1)]
fn unwritten(out: &mut [u32]) {
    out[0] = shared::array::<u32>(4).view([2, 2])[[1, 0]];
}

#[test]
fn the_simulator_sees_through_views() -> Result<()> {
    let sim = Device::simulator();
    assert_fails(mirror(sim.zeros(4)?.view_mut([2, 2])).grid(1).run(&sim), &["data race", "x["]);
    assert_fails(unwritten(&mut sim.zeros(1)?).grid(1).run(&sim), &["uninitialized", "[2]"]);
    Ok(())
}

/// Its methods have the names of those of views.
#[device]
trait Convert {
    fn cast(self) -> u32;
    fn at(self, index: u32) -> u32;
}

#[device]
impl Convert for f32 {
    fn cast(self) -> u32 {
        self as u32
    }

    fn at(self, index: u32) -> u32 {
        self.cast() >> index & 1
    }
}

gives! {
    fn the_names_are_free_on_other_types(out: &mut [u32]) = [5, 6, 1, 0], {
        let (a, b) = (5.5f32, 6.5f32);
        out.copy_from_slice(&[a.cast(), b.cast(), a.at(0), b.at(0)]);
    }
}

#[device]
trait Ends {
    fn first(self) -> u32;
}

#[device]
impl Ends for NdView<'_, u32, 1> {
    fn first(self) -> u32 {
        self[0] + self.len() as u32
    }
}

gives! {
    fn a_trait_may_give_a_view_the_names_of_a_slice(out: &mut [u32]) = [10], {
        out[0] = TABLE.view([2, 3]).at(1).first() + 3;
    }
}

trait OnlyOnTheHost: Sized {
    fn last(self) -> u32 {
        0
    }
}

impl OnlyOnTheHost for NdView<'_, u32, 1> {}

#[kernel(block = 1)]
fn last_of_a_view(x: NdView<u32, 1>, out: &mut [u32]) {
    out[0] = x.last();
}

#[test]
fn a_trait_without_the_attribute_is_refused_on_a_view() -> Result<()> {
    let sim = Device::simulator();
    let outcome = last_of_a_view(sim.zeros(1)?.view([1]), &mut sim.zeros(1)?).grid(1).run(&sim);
    assert_fails(outcome, &["`NdView::last` is not a #[device] function"]);
    Ok(())
}
