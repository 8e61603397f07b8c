//! Models with any content and a right checksum. The fuzz target `model` uses this file too.

use std::io::Cursor;
use std::path::Path;

use kithmap::model::Model;
use kithmap::progress::Silent;
use kithmap::read::{Inputs, ReadSettings};
use kithmap::{K, Recut, Run, Settings};

/// A model's file without its checksum.
pub fn body(file: &[u8]) -> &[u8] {
    &file[..file.len().saturating_sub(4)]
}

pub fn with_checksum(body: &[u8]) -> Vec<u8> {
    let mut crc = flate2::Crc::new();
    crc.update(body);
    [body, &crc.sum().to_le_bytes()].concat()
}

/// Does all that can be done with a saved model, and tells whether it opened. Any step may be
/// refused, but none may panic. `input` is the folder of that name in `tests/files/format-1`.
pub fn open_and_use(body: &[u8], input: &Path) -> bool {
    let Ok(model) = Model::read(Cursor::new(with_checksum(body))) else { return false };
    let settings = Settings::default();
    let mut run = Run::new(&settings, &Silent).unwrap();
    run.describe(model.clone()).report();

    let newer = Inputs {
        graph: Some(input.join("newer-edges.csv")),
        nodes: Some(input.join("newer-nodes.csv")),
        features: Some(input.join("newer-features.csv")),
        ..Inputs::default()
    };
    let graph = run.read(&newer, &ReadSettings::default(), Some(&model)).unwrap();
    let assigned = run.assign(&model, graph);
    let cut = run.recluster(model.clone(), 4..=4);
    let level = run.recluster(model.clone(), Recut::Level(0));
    let within = run.recluster(model.clone(), Recut::Within(0, K::Fixed(2), Default::default()));
    let k = run.follow(&model).unwrap_or(K::Auto);
    for outcome in [assigned, cut, level, within, run.recluster(model, k)].into_iter().flatten() {
        outcome.model.write(&mut std::io::sink()).unwrap();
    }
    true
}
