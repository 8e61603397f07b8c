//! JSON within the page, and within its room.

use serde::Serialize;

/// JSON that cannot end its `script` element, or start a comment in it.
pub fn embeddable(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is text").replace('<', "\\u003c")
}

/// The first `items` of a JSON list of at most `room` bytes.
pub fn as_many_as_fit(items: impl IntoIterator<Item = String>, room: usize) -> Vec<String> {
    let mut bytes = 2;
    let fits = |item: &String| {
        bytes += item.len() + 1;
        bytes <= room
    };
    items.into_iter().take_while(fits).collect()
}
