//! The names that a user gave to the clusters in a folder that is about to be replaced.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::model::{Grouping, Model, PROFILES};
use crate::profile::Name;
use crate::profile::changes::Previous;
use crate::words::quoted_list;

#[derive(Clone, Debug)]
pub(crate) struct EditedNames {
    pub earlier: Arc<Previous>,
    pub names: Vec<String>,
    folder: PathBuf,
}

fn edited(names: &[Name]) -> impl Iterator<Item = &String> {
    names.iter().filter(|name| name.is_edited).map(|name| &name.text)
}

/// That of a folder's `profiles.csv`, if it has one.
pub(crate) fn profiles_checksum(folder: &Path) -> Option<u32> {
    let mut checksum = flate2::Crc::new();
    checksum.update(&std::fs::read(folder.join(PROFILES)).ok()?);
    Some(checksum.sum())
}

impl EditedNames {
    /// `None` if there are none.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        let mut model = Model::load(folder).map_err(|error| {
            error.with_remedy(format!(
                "It tells whether names in {PROFILES} were edited. Delete that file to let them go, or name another folder."
            ))
        })?;
        if model.grouping().is_none() {
            return Ok(None);
        }
        model.read_names(folder)?;
        let earlier = Arc::new(model.as_previous()?);
        let names = Vec::from_iter(edited(&earlier.names).cloned());
        Ok((!names.is_empty()).then(|| Self { earlier, names, folder: folder.into() }))
    }

    /// Refuses a result that has only these `names`, if some would be lost.
    pub fn require_among(&self, names: &[Name]) -> Result<()> {
        let kept = hashbrown::HashSet::<&String>::from_iter(edited(names));
        let lost = Vec::from_iter(self.names.iter().filter(|name| !kept.contains(name)));
        if lost.is_empty() {
            return Ok(());
        }
        let problem = format!(
            "this result cannot keep the names that were edited in the folder: {}",
            quoted_list(lost, 3)
        );
        let remedy = message![
            "Name another folder, or cluster the same graph with this folder as ",
            Setting::Previous,
            ". To let the names go, delete its {PROFILES}."
        ];
        Err(Error::input(problem, remedy).in_file(&self.folder))
    }

    pub fn require_in(&self, grouping: Option<&Grouping>) -> Result<()> {
        self.require_among(grouping.map_or(&[], |grouping| &grouping.names))
    }
}
