//! Tells whether a column of whole numbers holds codes or quantities, from the links.

use crate::graph::{Csr, MISSING};

/// Below this, agreement with the links says nothing.
const WEAK_AGREEMENT: f64 = 0.05;
/// Where the links say nothing, up to this many values are taken for codes, if they repeat.
const FEW_VALUES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Codes,
    Quantities,
    /// Many values, which the links say nothing about.
    Unrelated,
}

/// How to read the column, and why. `codes` number its `count` values in rising order.
///
/// Both readings make linked nodes equal more often than chance. Only quantities also make
/// them *near* each other when they are not equal.
/// Among many columns of numbers, one holds codes only if the links leave no doubt of it.
pub(super) fn read(
    codes: &[u32],
    count: usize,
    links: &Csr,
    is_one_of_many: bool,
) -> (Meaning, &'static str) {
    let pairs = || {
        let ends = links.edges().map(|(a, b, _)| [codes[a as usize], codes[b as usize]]);
        ends.filter(|pair| !pair.contains(&MISSING))
    };
    let mut shares = vec![0.0; count];
    pairs().flatten().for_each(|code| shares[code as usize] += 1.0);
    let edges = shares.iter().sum::<f64>() / 2.0;
    shares.iter_mut().for_each(|share| *share /= 2.0 * edges);

    let (mut below, mut rank_mass, mut chance_gap) = (0.0, 0.0, 0.0);
    let mut ranks = Vec::with_capacity(count);
    for share in &shares {
        let rank = below + share / 2.0;
        chance_gap += 2.0 * share * (rank * below - rank_mass);
        rank_mass += share * rank;
        below += share;
        ranks.push(rank);
    }
    let chance_unequal = 1.0 - shares.iter().map(|share| share * share).sum::<f64>();
    let (mut unequal, mut gap) = (0.0_f64, 0.0);
    for [a, b] in pairs().filter(|[a, b]| a != b) {
        unequal += 1.0;
        gap += (ranks[a as usize] - ranks[b as usize]).abs();
    }

    // Each is 0 by chance and at most 1, less two standard errors; `max` turns NaN into 0.
    let equality = 1.0 - unequal / edges / chance_unequal;
    let equality_error = ((1.0 - chance_unequal) / chance_unequal / edges).sqrt();
    let equality = (equality - 2.0 * equality_error).max(0.0);
    let nearness = 1.0 - gap / unequal / (chance_gap / chance_unequal);
    let nearness = (nearness - 1.4 / unequal.sqrt()).max(0.0);
    if is_one_of_many && count > 2 && (equality < WEAK_AGREEMENT || nearness >= WEAK_AGREEMENT) {
        return (
            Meaning::Quantities,
            "whole numbers read as quantities: many columns hold numbers",
        );
    }
    if equality.max(nearness) < WEAK_AGREEMENT {
        let cells = codes.iter().filter(|&&code| code != MISSING).count();
        return match count {
            ..=FEW_VALUES if 2 * count <= cells => {
                (Meaning::Codes, "whole numbers read as codes: there are few")
            }
            _ => (Meaning::Unrelated, "whole numbers read as quantities: there are many"),
        };
    }
    if equality >= nearness {
        (Meaning::Codes, "whole numbers read as codes: linked nodes tend to be equal")
    } else {
        (Meaning::Quantities, "whole numbers read as quantities: linked nodes tend to be near")
    }
}
