//! Where results go, and in which formats.

mod answers;
mod comparison;
mod drafts;
mod edited_names;
mod export;
mod folder;
mod graph_xml;
mod npy;
mod parquet;
mod profiles;
mod report;
mod results;
mod stream;
mod tables;

pub(crate) use answers::{explanations_csv, pairs_csv};
pub(crate) use comparison::comparison;
pub(crate) use edited_names::EditedNames;
pub use export::Export;
pub use folder::Destination;
#[cfg(test)]
pub(crate) use folder::replace_in_steps;
pub(crate) use folder::{Draft, Fill};
pub(crate) use npy::npy;
pub(crate) use profiles::{changes_csv, profiles_csv};
pub(crate) use report::Report;
pub(crate) use stream::Stream;
pub(crate) use tables::{
    clusters_csv, generated_csvs, ids_csv, label_next_csv, levels_csv, mislabelled_csv, moved_csv,
};
