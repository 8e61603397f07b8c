//! Picks the highest of several. Ties go to the first, which `Iterator::max_by` would not give.

pub fn best<T, S: PartialOrd>(
    all: impl IntoIterator<Item = T>,
    score: impl Fn(&T) -> S,
) -> Option<T> {
    let scored = all.into_iter().map(|candidate| (score(&candidate), candidate));
    let (_, winner) =
        scored.reduce(|leader, next| if next.0 > leader.0 { next } else { leader })?;
    Some(winner)
}

/// The index of the highest of some values, and that value.
pub fn highest<S: PartialOrd + Copy>(values: impl IntoIterator<Item = S>) -> (usize, S) {
    best(values.into_iter().enumerate(), |&(_, value)| value).expect("there is a value")
}

/// The closest of `k` clusters other than `cluster`.
pub fn rival(k: usize, cluster: usize, closeness: impl Fn(usize) -> f32) -> Option<usize> {
    best((0..k).filter(|&other| other != cluster), |&other| closeness(other))
}
