//! Finds the graph in a zip archive.

use std::io::{Cursor, Read};
use std::path::Path;

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::Format;
use crate::decompress::Bytes;
use crate::error::{ReadError, Result};

const NOTE_NAMES: [&str; 10] = [
    "readme", "read_me", "read-me", "licen", "copying", "citation", "note", "about", "descri",
    "meta.",
];
const NOTE_EXTENSIONS: [&str; 7] = [".md", ".html", ".htm", ".pdf", ".bib", ".png", ".rst"];

/// The chosen member's name, and its content as a stream.
pub(crate) fn open(bytes: Vec<u8>, wanted: Option<&str>) -> Result<(String, Bytes<'static>)> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let names = archive.file_names().map(|name| name.map(String::from).map_err(damaged));
    let names: Vec<String> = names.collect::<Result<_>>()?;
    let index = choose(&names, wanted)?;
    let name = names[index].clone();

    let entry = archive.by_index_raw(index).map_err(damaged)?;
    let deflated = entry.compression() == CompressionMethod::DEFLATE && !entry.encrypted();
    let (start, length) = (entry.data_start(), entry.compressed_size());
    let trailer = [entry.crc32(), entry.size() as u32].map(u32::to_le_bytes).concat();
    drop(entry);
    if let (true, Some(start)) = (deflated, start) {
        // The zip crate's reader borrows the archive, so it cannot be returned. Dressed as gzip,
        // the same bytes stream from an owned reader, checksum included.
        const GZIP_HEADER: &[u8] = &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
        let mut data = archive.into_inner();
        data.set_position(start);
        let gzip = GZIP_HEADER.chain(data.take(length)).chain(Cursor::new(trailer));
        return Ok((name, Box::new(flate2::bufread::GzDecoder::new(gzip))));
    }
    let mut stored = Vec::new();
    archive.by_index(index).map_err(damaged)?.read_to_end(&mut stored)?;
    Ok((name, Box::new(Cursor::new(stored))))
}

fn damaged(error: ZipError) -> ReadError {
    ReadError::malformed(format_args!("the zip archive cannot be read ({error})"))
}

fn choose(names: &[String], wanted: Option<&str>) -> Result<usize> {
    if names.iter().any(|name| name == "[Content_Types].xml" || name == "content.xml") {
        return Err(ReadError::malformed("this is a spreadsheet or a document; save it as CSV"));
    }
    let base = |index: usize| names[index].rsplit('/').next().unwrap_or_default();
    let is_file = |&index: &usize| !base(index).is_empty() && !base(index).starts_with('.');
    let files: Vec<usize> = (0..names.len()).filter(is_file).collect();
    let is_note = |index: usize| {
        let name = base(index).to_lowercase();
        // Collections ship `football.txt` to describe `football.gml`.
        let describes = |&other: &usize| {
            Path::new(&names[other]).with_extension("txt") == Path::new(&names[index])
                && Format::from_path(&names[other]).is_some_and(|f| f != Format::EdgeList)
        };
        NOTE_NAMES.iter().any(|start| name.starts_with(start))
            || NOTE_EXTENSIONS.iter().any(|end| name.ends_with(end))
            || (files.len() <= 100 && files.iter().any(describes))
    };
    let fits = |&index: &usize| match wanted {
        Some(wanted) => names[index] == wanted || base(index) == wanted,
        None => files.len() == 1 || !is_note(index),
    };
    let candidates: Vec<usize> = files.iter().copied().filter(fits).collect();
    let exact = wanted.and_then(|wanted| names.iter().position(|name| name == wanted));
    if let (Some(index), _) | (None, &[index]) = (exact, &candidates[..]) {
        return Ok(index);
    }
    if !files.is_empty() && files.iter().all(|&index| names[index].ends_with(".npy")) {
        let cause = "this is a .npz file of arrays, which only `rewire` and `classify` read";
        return Err(ReadError::malformed(cause));
    }
    let listed: Vec<&String> = files.iter().take(10).map(|&index| &names[index]).collect();
    let problem = match (candidates.len(), wanted) {
        (0, Some(wanted)) => format!("has no file {wanted:?}"),
        (0, None) => "holds no file that looks like a graph".into(),
        (count, _) => format!("holds {count} files that may be the graph"),
    };
    Err(ReadError::ambiguous(format_args!(
        "the archive {problem}; choose with `--member` among {listed:?}"
    )))
}
