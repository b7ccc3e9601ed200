//! Reads and writes graph files as people have them.
//!
//! [`read`] recognises the compression and the format, keeps the file's labels, and reports what
//! it cleaned and assumed. [`ReadOptions`] overrides any of that, and reads from streams.
//! [`Writer`] writes. [`nauty`] has the fast paths for millions of small graphs.
//!
//! ```
//! use graphsieve_io::ReadOptions;
//!
//! let table = "source;target\nAda;Grace\nGrace;Ada\nGrace;Edsger\n";
//! let file = ReadOptions::new().read_from(table.as_bytes(), "friends.csv")?;
//! assert_eq!((file.graph.edge_count(), file.cleaning.repeats_merged), (2, 1));
//! assert_eq!(file.graph.degree(file.labels.node("Grace").unwrap()), 2);
//! # Ok::<(), graphsieve_io::ReadError>(())
//! ```
//!
//! Reading takes time and space in proportion to the file. Large files are parsed block by block
//! in the caller's rayon pool; small ones start no thread.

mod archive;
mod decompress;
mod detect;
mod dictionary;
mod error;
mod file;
mod format;
pub mod nauty;
mod open;
mod options;
mod read;
mod table;
mod text;
mod write;

pub use error::{ReadError, ReadErrorKind, WriteError};
pub use file::{GraphFile, NodeWeights};
pub use format::{Format, UnknownFormat};
pub use open::{Graphs, read, read_pairs};
pub use options::{Column, Limits, ReadOptions};
pub use write::Writer;
