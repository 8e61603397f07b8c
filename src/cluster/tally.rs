//! Sums for a few of many keys, which are cheap to empty again.

pub struct Tally {
    sums: Vec<f64>,
    /// In the order in which they first came, so that ties fall alike on every run.
    keys: Vec<u32>,
    /// How many of those are in use.
    seen: usize,
}

impl Tally {
    pub fn new(key_count: usize) -> Self {
        Self { sums: vec![0.0; key_count], keys: vec![0; key_count + 1], seen: 0 }
    }

    /// `amount` is not negative.
    #[inline]
    pub fn add(&mut self, key: u32, amount: f64) {
        self.add_all([(key, amount)]);
    }

    #[inline]
    pub fn add_all(&mut self, amounts: impl IntoIterator<Item = (u32, f64)>) {
        let (sums, keys, mut count) = (&mut self.sums[..], &mut self.keys[..], self.seen);
        for (key, amount) in amounts {
            // Whether a key is new cannot be predicted, so nothing branches on it.
            let sum = &mut sums[key as usize];
            keys[count] = key;
            count += usize::from((sum.to_bits() == 0) & (amount > 0.0));
            *sum += amount;
        }
        self.seen = count;
    }

    #[inline]
    pub fn prefetch(&self, key: u32) {
        crate::compute::simd::prefetch(self.sums.as_ptr().wrapping_add(key as usize));
    }

    #[inline]
    pub fn get(&self, key: u32) -> f64 {
        self.sums[key as usize]
    }

    /// Empties the tally, if it is run to its end.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        let keys = self.keys[..std::mem::take(&mut self.seen)].iter();
        keys.map(|&key| (key, std::mem::take(&mut self.sums[key as usize])))
    }
}
