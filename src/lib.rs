//! Clusters, embeds and maps graphs whose nodes have attributes, on any GPU or on the CPU.
//!
//! Data flows one way, and [`pipeline`] alone knows the order:
//!
//! ```text
//! files -> Graph -> Transitions -> Embedding -> Views -+-----------+-> Clustering -> Findings -> files
//!     read       weigh         embed      views        +-> SomMap -+   cluster      profile    write
//! ```
//!
//! The way in is [`Run`]. It [reads](Run::read) files, or [adopts](Run::adopt) tables
//! [in memory](read::memory::Tables), and [computes](Run::compute) an [`Outcome`], which it can
//! [write](Run::write) to a folder. An outcome's [`Model`](model::Model) can be
//! [cut again](Run::recluster), [take in new nodes](Run::assign), and be [asked](ask) about single nodes.
//!
//! ```
//! use kithmap::progress::Silent;
//! use kithmap::read::{Inputs, ReadSettings};
//! use kithmap::{Run, Settings};
//!
//! let inputs = Inputs {
//!     graph: Some("assets/example/edges.csv".into()),
//!     nodes: Some("assets/example/nodes.csv".into()),
//!     ..Inputs::default()
//! };
//! let settings = Settings::default();
//! let mut run = Run::new(&settings, &Silent)?;
//! let graph = run.read(&inputs, &ReadSettings::default(), None)?;
//! let outcome = run.compute(graph, Some(2..=10))?;
//!
//! let profiles = &outcome.findings.as_ref().unwrap().profiles;
//! assert_eq!(profiles.len(), 4);
//! let (model, node) = (&outcome.model, outcome.model.graph.ids.find("17").unwrap());
//! let cluster = model.clustering().unwrap().clusters[node as usize];
//! println!("17 is in {:?}", profiles[cluster as usize].name);
//! # Ok::<(), kithmap::Error>(())
//! ```

// The library's own unused code shows with the default features. Without them, so would all that only
// the command line calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod ask;
pub mod model;
pub mod pipeline;
pub mod progress;
pub mod read;
pub mod settings;
pub mod write;

#[cfg(feature = "cli")]
mod bench;
mod best;
mod cluster;
mod compute;
mod device;
mod embed;
mod error;
mod generate;
mod graph;
mod guard;
mod json;
mod machine;
mod message;
mod metrics;
mod picture;
mod profile;
mod som;
mod spreadsheet;
mod views;
mod weigh;
mod words;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "python")]
mod python;
#[cfg(test)]
mod tests;

pub use error::{Error, ErrorKind, Result};
pub use graph::Graph;
pub use message::{Message, Setting};
pub use pipeline::{Outcome, Run};
pub use settings::{K, Method, Recut, Settings};
