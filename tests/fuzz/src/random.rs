//! A small seeded generator, so that a seed means the same program on every machine.

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The next 64 random bits, by SplitMix64.
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.word() % bound as u64) as usize
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn any_of<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    /// One of the words of `choices`.
    pub fn word_of(&mut self, choices: &'static str) -> &'static str {
        self.pick(&choices.split_whitespace().collect::<Vec<_>>())
    }

    /// An integer from `least` to `greatest`, most often a small one or one at an edge.
    pub fn integer(&mut self, least: i128, greatest: i128) -> i128 {
        let nudge = self.below(3) as i128;
        let value = match self.below(10) {
            0..=3 => self.below(9) as i128,
            4 => -1 - nudge,
            5 => least + nudge / 2,
            6 => greatest - nudge,
            7 => (1 << self.pick(&[3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63])) - 1 + nudge,
            _ => self.word().into(),
        };
        least + (value - least).rem_euclid(greatest - least + 1)
    }

    /// A finite float that is not negative, most often a small one or one near the edge of a cast.
    pub fn magnitude(&mut self) -> f64 {
        match self.below(4) {
            0 => self.below(17) as f64 / 4.0,
            1 => self.below(1000) as f64 / 10.0,
            2 => self.pick(&[0.1, 127.9, 255.5, 300.7, 65535.5, 16777217.0, 2147483648.0, 3e10, 1e19, 3e38, 1e-40]),
            _ => (self.word() >> 11) as f64 * 2f64.powi(self.below(60) as i32 - 80),
        }
    }

    pub fn float(&mut self) -> f64 {
        let magnitude =
            if self.one_in(8) { self.pick(&[0.0, f64::NAN, f64::INFINITY, 1e300]) } else { self.magnitude() };
        if self.one_in(3) { -magnitude } else { magnitude }
    }
}
