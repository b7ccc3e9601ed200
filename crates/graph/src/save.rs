//! What every saved file shares: atomic writing, a checksum, and the reasons to refuse one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// The checksum of saved indexes and models: CRC-32, fed piece by piece.
pub use crc32fast::Hasher as Checksum;

/// Why a saved index or model was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The file is cut short or altered.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// A later release wrote the file.
    #[error("the file has format version {found}, newer than {supported}; upgrade graphsieve")]
    Newer {
        /// The file's version.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
    /// The file holds something else.
    #[error("expected {expected}, but the file is {found}")]
    WrongKind {
        /// What the caller asked for.
        expected: String,
        /// What the file is.
        found: String,
    },
}

/// Writes a file beside `path`, and moves it into place only once `write` has succeeded.
///
/// An error or a crash leaves the old file whole. A symbolic link is followed, the old file's
/// permissions are kept, and a device or pipe such as `/dev/stdout` is written directly.
pub fn write_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let write_to = |file: &File| -> Result<(), E> {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        write(&mut writer)?;
        Ok(writer.flush()?)
    };
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write_to(&File::create(path)?);
    }
    let target = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    write_to(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map_err(|failure| failure.error)?;
    Ok(())
}
