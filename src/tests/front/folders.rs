//! An output folder appears whole or not at all.

use crate::ErrorKind;
use crate::progress::{Event, Observer, Silent};
use crate::tests::support::Scratch;
use crate::write::Destination;

#[test]
fn a_failed_or_cancelled_write_leaves_earlier_results() {
    struct Cancelled;
    impl Observer for Cancelled {
        fn observe(&self, _: Event<'_>) {}
        fn cancelled(&self) -> bool {
            true
        }
    }
    let scratch = Scratch::new();
    let first = Destination::new(&scratch.path("g"), false, []).unwrap();
    let mut draft = first.draft().unwrap();
    draft.write("edges.csv", |file| file.write_all(b"old")).unwrap();
    draft.publish(&serde_json::json!({}), &Silent).unwrap();

    let earlier = scratch.text("g/edges.csv");
    let destination = Destination::new(&scratch.path("g"), true, []).unwrap();
    let mut draft = destination.draft().unwrap();
    draft.write("edges.csv", |file| file.write_all(b"new")).unwrap();
    let full = draft
        .write::<()>("nodes.csv", |_| Err(std::io::ErrorKind::StorageFull.into()))
        .unwrap_err();
    assert_eq!(full.kind(), ErrorKind::Io);
    assert_eq!(
        draft.publish(&serde_json::json!({}), &Cancelled).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!((scratch.text("g/edges.csv"), scratch.entries("")), (earlier, vec!["g".to_owned()]));
}

#[test]
fn a_kill_between_the_renames_leaves_both_results_where_they_show() {
    for renames_before_kill in 1..=3 {
        let parent = tempfile::tempdir().unwrap();
        let [draft, target] = [".kithmap-Ab12Cd", "run"].map(|name| parent.path().join(name));
        [&draft, &target].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let left = std::cell::Cell::new(renames_before_kill);
        let _ = crate::write::replace_in_steps(&draft, &target, |from, to| {
            left.set(left.get() - 1);
            if left.get() < 0 {
                Err(std::io::Error::other("killed"))
            } else {
                std::fs::rename(from, to)
            }
        });
        let names = parent.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(names.filter(|name| name.to_string_lossy().starts_with("run")).count(), 2);
    }
}
