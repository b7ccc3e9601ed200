//! Checks on the files that a command will write, made before the work and not after it.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use graphsieve::io::{Format, Writer};

/// Refuses outputs that cannot be written, or that would replace an input or each other.
pub fn check_outputs(
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> anyhow::Result<()> {
    let inputs: Vec<_> = inputs.into_iter().flat_map(std::fs::canonicalize).collect();
    let mut earlier = Vec::new();
    for output in outputs {
        let name = output.as_ref().display();
        let real = resolve(output.as_ref()).with_context(|| {
            format!("cannot write {name}: it is not a file in an existing folder")
        })?;
        ensure!(
            !(real.is_file() && inputs.contains(&real)),
            "{name} is the input; choose another output"
        );
        ensure!(!earlier.contains(&real), "{name} is named for two outputs");
        earlier.push(real);
    }
    Ok(())
}

/// The path without links or dots, whether or not the file exists yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let full = std::path::absolute(path).ok().filter(|full| path != "-" && !full.is_dir())?;
    let folder = full.parent()?.canonicalize().ok().filter(|folder| folder.is_dir())?;
    full.canonicalize().ok().or(Some(folder.join(full.file_name()?)))
}

/// Whether the name ends so, in any case and apart from `.gz`.
fn has_extension(path: &Path, extension: &str) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).ends_with(extension)
}

/// What a table's name asks for between its columns. The name of another format is refused.
pub fn table_separator(path: &Path) -> anyhow::Result<u8> {
    let is_other = Format::from_path(path).is_some_and(|format| format != Format::EdgeList)
        || [".npz", ".npy", ".json", ".xlsx"].iter().any(|other| has_extension(path, other));
    ensure!(!is_other, "{}: this output is a table; name it .tsv or .csv", path.display());
    Ok(Writer::separator_for(path).unwrap_or(b'\t'))
}
