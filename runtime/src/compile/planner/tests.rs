use super::{ArraySet, SharedPlan};
use crate::compile::ir::{Location, Scalar, SharedArray, SharedLength, VarId};

fn bytes(length: SharedLength) -> SharedArray {
    SharedArray::new(VarId(0), Location::default(), Scalar::U8.into(), length)
}

#[test]
fn arrays_are_padded_and_empty_ones_take_nothing() {
    let peak = |lens: &[usize]| {
        let arrays = lens.iter().map(|len| bytes(SharedLength::Constant(*len))).collect();
        SharedPlan::new(arrays, vec![ArraySet::full(lens.len()); lens.len()]).lay_out(|_| 0).peak()
    };
    assert_eq!([peak(&[3]), peak(&[3, 0, 5]), peak(&[usize::MAX - 1, 1])], [3, 21, (1 << 64) + 1]);
}

#[test]
fn arrays_that_conflict_never_overlap_and_constant_offsets_hold_in_every_launch() {
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (count, density) = (random.usize(1..9), random.u8(..));
        let mut arrays = Vec::from_iter((0..count).map(|number| match random.u8(..4) {
            0 => bytes(SharedLength::Computed(number)),
            1 => bytes(SharedLength::Given(number)),
            _ => SharedArray { is_scratch: random.bool(), ..bytes(SharedLength::Constant(random.usize(1..40_000))) },
        }));
        arrays.sort_by_key(|array| array.constant_bytes().is_none());
        let mut conflicts = vec![ArraySet::empty(count); count];
        let pairs = || (0..count).flat_map(|a| (0..=a).map(move |b| (a, b)));
        for (a, b) in pairs().filter(|(a, b)| a == b || random.u8(..) < density) {
            conflicts[a].insert(b);
            conflicts[b].insert(a);
        }
        let plan = SharedPlan::new(arrays, conflicts);
        let lens = Vec::from_iter((0..count).map(|_| random.u128(..3) * random.u128(..30_000)));
        let layout = plan.lay_out(|length| match length {
            SharedLength::Given(number) | SharedLength::Computed(number) => lens[number],
            SharedLength::Constant(_) => unreachable!(),
        });

        let span = |array: usize| {
            let start = layout.offsets[array] + if plan.statics.contains(&array) { 0 } else { layout.static_bytes };
            start..start + layout.bytes[array]
        };
        for (a, b) in pairs().filter(|&(a, b)| a != b && plan.conflicts[a].contains(b)) {
            assert!(span(a).start.max(span(b).start) >= span(a).end.min(span(b).end), "seed {seed}: {layout:?}");
        }
        for (array, declared) in plan.arrays.iter().enumerate() {
            assert!(
                span(array).end <= layout.peak() && span(array).start % declared.align() as u128 == 0,
                "seed {seed}"
            );
        }
        for (array, offset) in plan.constant_offsets() {
            assert!(offset.is_none_or(|offset| offset as u128 == layout.offsets[array]), "seed {seed}: {layout:?}");
        }
        let listed: u128 = plan.arrays_of_peak(&layout).iter().map(|&array| layout.bytes[array]).sum();
        assert!((listed..listed + 16 * (count as u128 + 2)).contains(&layout.peak()), "seed {seed}: {layout:?}");
    }
}
