//! Forms for JSON output that serde lacks.

use serde::{Serialize, Serializer};

/// Serialises pairs as an object, in their order.
pub fn as_map<S: Serializer>(
    pairs: &[(impl Serialize, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
