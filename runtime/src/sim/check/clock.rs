//! A vector clock as a persistent radix tree. Clocks that grew from each other share most nodes, and a join skips the
//! shared nodes, so a lock that passes through a million threads costs each thread a few nodes.

use std::rc::Rc;

/// For each key, which stands for a thread, a warp or a block, the time before which all its accesses are known to have
/// happened.
#[derive(Clone, Default)]
pub(in crate::sim) struct Clock(Option<Rc<ClockNode>>);

struct ClockNode {
    /// The high bits that all keys below this node share. The bits under `split` mean nothing.
    key: u64,
    /// The highest bit in which the keys below differ, or 0 in a leaf.
    split: u64,
    below: Below,
}

enum Below {
    Time(u64),
    Halves([Rc<ClockNode>; 2]),
}

impl Clock {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether one clock is a clone of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    pub fn time(&self, key: u64) -> u64 {
        let Some(mut node) = self.0.as_deref() else { return 0 };
        loop {
            match &node.below {
                Below::Time(time) => return if node.key == key { *time } else { 0 },
                Below::Halves(halves) => node = &halves[node.half_of(key)],
            }
        }
    }

    pub fn advance(&mut self, key: u64, time: u64) {
        self.join(&Self(Some(Rc::new(ClockNode { key, split: 0, below: Below::Time(time) }))));
    }

    pub fn join(&mut self, other: &Self) {
        if let Some(theirs) = &other.0 {
            self.0 = Some(self.0.as_ref().map_or_else(|| theirs.clone(), |mine| join(mine, theirs)));
        }
    }
}

impl ClockNode {
    fn half_of(&self, key: u64) -> usize {
        usize::from(key & self.split != 0)
    }
}

fn join(a: &Rc<ClockNode>, b: &Rc<ClockNode>) -> Rc<ClockNode> {
    if Rc::ptr_eq(a, b) {
        return a.clone();
    }
    let (wide, narrow) = if a.split >= b.split { (a, b) } else { (b, a) };
    let differing = (a.key ^ b.key).checked_ilog2().map_or(0, |bit| 1 << bit);
    if differing > wide.split {
        let halves = if a.key & differing == 0 { [a, b] } else { [b, a] };
        return Rc::new(ClockNode { key: a.key, split: differing, below: Below::Halves(halves.map(Rc::clone)) });
    }
    let halves = match (&wide.below, &narrow.below) {
        (Below::Time(mine), Below::Time(theirs)) => return if mine >= theirs { wide } else { narrow }.clone(),
        (Below::Halves(mine), Below::Halves(theirs)) if a.split == b.split => {
            [0, 1].map(|half| join(&mine[half], &theirs[half]))
        }
        (Below::Halves(mine), _) => {
            let (mut halves, half) = (mine.clone(), wide.half_of(narrow.key));
            halves[half] = join(&mine[half], narrow);
            halves
        }
        (Below::Time(_), Below::Halves(_)) => unreachable!("no node is narrower than a leaf"),
    };
    let has_them = |node: &&Rc<ClockNode>| match &node.below {
        Below::Halves(own) => Rc::ptr_eq(&own[0], &halves[0]) && Rc::ptr_eq(&own[1], &halves[1]),
        Below::Time(_) => false,
    };
    let same = [wide, narrow].into_iter().find(has_them).cloned();
    same.unwrap_or_else(|| Rc::new(ClockNode { key: wide.key, split: wide.split, below: Below::Halves(halves) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_joins_agree_with_plain_vectors() {
        let mut generator = fastrand::Rng::with_seed(1);
        let mut random = |below: usize| generator.usize(..below);
        let key = |number: usize| (number as u64 % 8) << 40 | (number as u64 / 8 * 3);
        let mut clocks = vec![(Clock::default(), [0u64; 64]); 6];
        for round in 0..3000 {
            let (other, plain_other) = clocks[random(6)].clone();
            let (clock, plain) = &mut clocks[random(6)];
            if random(3) == 0 {
                clock.join(&other);
                plain.iter_mut().zip(plain_other).for_each(|(mine, theirs)| *mine = theirs.max(*mine));
            } else {
                let (number, time) = (random(64), random(round + 1) as u64);
                clock.advance(key(number), time);
                plain[number] = plain[number].max(time);
            }
            assert_eq!(std::array::from_fn(|number| clock.time(key(number))), *plain);
        }
    }
}
