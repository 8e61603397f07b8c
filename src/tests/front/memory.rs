//! Tables in memory.

use crate::graph::Ids;
use crate::read::ReadSettings;
use crate::read::memory::{Ends, FeatureEntries, Rows, Tables};
use crate::tests::support::feature_texts;

#[test]
fn counted_rows_follow_the_listed_nodes_or_else_their_numbers() {
    let first_row = |listed: &[&str], ends: [&str; 2]| {
        let tables = Tables {
            listed: listed.iter().collect(),
            ends: Ends::Ids(ends.map(|end| Ids::from_iter([end]))),
            features: Some(FeatureEntries {
                rows: Rows::Counted(2),
                names: Ids::from_iter(["x"]),
                entries: vec![(0, 0, 5.0)],
            }),
            ..Tables::default()
        };
        tables.read(&ReadSettings::default()).map(|reading| feature_texts(&reading.graph).concat())
    };
    assert_eq!(first_row(&[], ["1", "0"]).unwrap(), "0:x=5");
    assert_eq!(first_row(&[], ["2", "1"]).unwrap(), "1:x=5");
    assert_eq!(first_row(&["2", "1"], ["1", "2"]).unwrap(), "2:x=5");
    assert!(
        first_row(&[], ["1", "3"]).unwrap_err().to_string().contains("cannot match the 2 rows")
    );
}
