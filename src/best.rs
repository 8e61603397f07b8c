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

fn higher_first(a: &(f32, u32), b: &(f32, u32)) -> std::cmp::Ordering {
    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
}

/// Keeps the `count` numbers with the highest scores, the highest first. Of equals, the lower number wins.
pub fn keep_highest(scored: &mut Vec<(f32, u32)>, count: usize) {
    keep_highest_unordered(scored, count);
    scored.sort_unstable_by(higher_first);
}

pub fn keep_highest_unordered(scored: &mut Vec<(f32, u32)>, count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, higher_first);
        scored.truncate(count);
    }
}

/// The numbers that [`keep_highest`] keeps.
pub fn highest_few(scored: impl IntoIterator<Item = (f32, u32)>, count: usize) -> Vec<u32> {
    let mut scored = Vec::from_iter(scored);
    keep_highest(&mut scored, count);
    scored.into_iter().map(|(_, number)| number).collect()
}
