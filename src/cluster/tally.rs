//! Sums for a few of many keys, which are cheap to empty again.

pub struct Tally {
    sums: Vec<f64>,
    /// In the order in which they first came, so that ties fall alike on every run.
    keys: Vec<u32>,
}

impl Tally {
    pub fn new(key_count: usize) -> Self {
        Self { sums: vec![0.0; key_count], keys: Vec::new() }
    }

    /// `amount` is not negative.
    #[inline]
    pub fn add(&mut self, key: u32, amount: f64) {
        let sum = &mut self.sums[key as usize];
        if *sum == 0.0 && amount > 0.0 {
            self.keys.push(key);
        }
        *sum += amount;
    }

    #[inline]
    pub fn get(&self, key: u32) -> f64 {
        self.sums[key as usize]
    }

    /// Empties the tally, if it is run to its end.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        self.keys.drain(..).map(|key| (key, std::mem::take(&mut self.sums[key as usize])))
    }
}
