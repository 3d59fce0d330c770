//! The earth mover's distance between every two rows, in `f32` and `f64` from one source.

use warpsmith::prelude::*;

/// Sorts `values` by insertion, and moves each weight with its value.
#[device]
fn sort<T: Float>(values: &mut [T], weights: &mut [T]) {
    for unsorted in 1..values.len() {
        let mut at = unsorted;
        while at > 0 && values[at] < values[at - 1] {
            values.swap(at, at - 1);
            weights.swap(at, at - 1);
            at -= 1;
        }
    }
}

/// Sorts a row into `sorted`, and sets `totals[k]` to the weight of its `k` least values.
#[device]
fn accumulate<T: Float>(values: &[T], weights: &[T], sorted: &mut [T], totals: &mut [T]) {
    let mut carried = local::dynamic_array::<T>(weights.len());
    carried.copy_from_slice(weights);
    sorted.copy_from_slice(values);
    sort(sorted, &mut carried);
    for (k, &weight) in carried.iter().enumerate() {
        totals[k + 1] = totals[k] + weight;
    }
}

/// Merges two sorted slices.
#[device]
fn merge<T: Float>(u: &[T], v: &[T], merged: &mut [T]) {
    let (mut from_u, mut from_v) = (0, 0);
    for slot in merged.iter_mut() {
        if from_v == v.len() || (from_u < u.len() && u[from_u] <= v[from_v]) {
            *slot = u[from_u];
            from_u += 1;
        } else {
            *slot = v[from_v];
            from_v += 1;
        }
    }
}

/// The share of a row's weight at or below `value`. `count` keeps the position in `sorted` between calls, so `value`
/// must not decrease from one call to the next.
#[device]
fn share_up_to<T: Float>(value: T, sorted: &[T], totals: &[T], count: &mut usize) -> T {
    while *count < sorted.len() && sorted[*count] <= value {
        *count += 1;
    }
    totals[*count] / totals[sorted.len()]
}

/// The area between the cumulative distributions of two weighted rows.
#[device]
fn area_between<T: Float>(u: &[T], a: &[T], v: &[T], b: &[T]) -> T {
    let cols = u.len();
    let (mut sorted_u, mut sorted_v) = (local::dynamic_array::<T>(cols), local::dynamic_array::<T>(cols));
    let (mut totals_a, mut totals_b) = (local::dynamic_array::<T>(cols + 1), local::dynamic_array::<T>(cols + 1));
    accumulate(u, a, &mut sorted_u, &mut totals_a);
    accumulate(v, b, &mut sorted_v, &mut totals_b);

    let mut all = local::dynamic_array::<T>(2 * cols);
    merge(&sorted_u, &sorted_v, &mut all);
    let mut gaps = local::dynamic_array::<T>(2 * cols - 1);
    for (gap, pair) in gaps.iter_mut().zip(all.windows(2)) {
        *gap = pair[1] - pair[0];
    }

    let (mut area, mut below_u, mut below_v) = (T::ZERO, 0, 0);
    for (&gap, &value) in gaps.iter().zip(all.iter()) {
        let share_u = share_up_to(value, &sorted_u, &totals_a, &mut below_u);
        area += gap * (share_u - share_up_to(value, &sorted_v, &totals_b, &mut below_v)).abs();
    }
    area
}

#[device]
fn row<T: Float>(cols: usize, matrix: &[T], number: usize) -> &[T] {
    &matrix[number * cols..][..cols]
}

/// Each thread computes the distance of one pair of rows `i < j`, for the rows `i` from `first_row` on that the grid's
/// `y` covers.
#[device]
fn one_pair<T: Float>(cols: usize, values: &[T], weights: &[T], first_row: usize, distances: &mut [T]) {
    let rows = values.len() / cols;
    let (i, j) = (first_row + block::idx().y, thread::global_idx().x);
    if i < j && j < rows {
        let found =
            area_between(row(cols, values, i), row(cols, weights, i), row(cols, values, j), row(cols, weights, j));
        distances[i * rows + j] = found;
        distances[j * rows + i] = found;
    }
}

/// The launch sizes the local arrays, so one compiled kernel serves many numbers of columns.
#[kernel(block = 64)]
pub fn any_width<T: Float>(cols: usize, values: &[T], weights: &[T], first_row: usize, distances: &mut [T]) {
    one_pair(cols, values, weights, first_row, distances);
}

/// The same, compiled for each number of columns. All sizes are then constants.
#[kernel(block = 64)]
pub fn earth_mover<T: Float>(
    #[specialize] cols: usize,
    values: &[T],
    weights: &[T],
    first_row: usize,
    distances: &mut [T],
) {
    one_pair(cols, values, weights, first_row, distances);
}
