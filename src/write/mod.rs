//! Where results go, and in which formats.

mod answers;
mod comparison;
mod drafts;
mod drawn_graph;
mod edited_names;
mod export;
mod folder;
mod graph_xml;
mod npy;
mod parquet;
mod profiles;
mod report;
pub(crate) mod results;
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
    cluster_links_csv, generated_csvs, ids_csv, label_next_csv, mislabelled_csv, moved_csv,
    nodes_csv, tree_csv,
};
