//! Where results go, and in which formats.

mod comparison;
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

pub(crate) use comparison::comparison;
pub use export::Export;
pub use folder::Destination;
pub(crate) use folder::{Draft, Fill};
pub(crate) use npy::npy;
pub(crate) use profiles::{changes_csv, profiles_csv};
pub(crate) use report::Report;
pub(crate) use stream::Stream;
pub(crate) use tables::{clusters_csv, generated_csvs, ids_csv, levels_csv, moved_csv};
