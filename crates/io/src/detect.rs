//! Tells the format. Content decides where it can, and the extension where it cannot.

use memchr::memmem;

use crate::error::{ReadError, Result};
use crate::text::{Sample, integer, integers, starts_with_ignoring_case, words};
use crate::{Format, ReadOptions, nauty};

/// Recognises the formats that are not made of lines, and refuses what is no graph file.
pub(crate) fn from_bytes(head: &[u8], name: &str) -> Result<Option<Format>> {
    let text = head.trim_ascii_start();
    let starts = |start: &str| starts_with_ignoring_case(text, start);
    let digits = head.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let by_name = Format::from_path(name);
    let refusal = match &head[digits..] {
        [b'\n', b'c' | b'p', b' ' | b'\t' | b'\n', ..] if digits > 0 => {
            return Ok(Some(Format::DimacsBinary));
        }
        _ if head.is_empty() => "the file is empty",
        _ if head.get(257..262) == Some(b"ustar") && head.contains(&0) => {
            "this is a tar archive; unpack it first"
        }
        _ if head.contains(&0) => {
            "the file holds NUL bytes, so it is not text (UTF-16 needs a byte-order mark)"
        }
        _ if starts("<!doctype html") || starts("<html") => "this is a web page, not a graph",
        _ if ["<?xml", "<graphml", "<!"].into_iter().any(starts) => {
            return Ok(Some(Format::GraphMl));
        }
        _ if opens_with(head, b'[') => return Ok(Some(Format::Gml)),
        _ if opens_with(head, b'{') => "this is a DOT file; export it as GraphML or an edge list",
        _ if ["{\"", "{\n", "{\r", "[{", "[[", "[\n", "[\r"].into_iter().any(starts)
            && !nauty::is_graph_line(words(text).next().unwrap_or_default())
            && !by_name.is_some_and(Format::is_stream) =>
        {
            "this is JSON; export it as GraphML or an edge list"
        }
        _ => return Ok(by_name.filter(|format| matches!(format, Format::Gml | Format::GraphMl))),
    };
    Err(ReadError::malformed(refusal))
}

/// Whether the keyword `graph` opens a GML list or a DOT body with this bracket.
fn opens_with(head: &[u8], bracket: u8) -> bool {
    let Some(open) = memchr::memchr2(b'[', b'{', head).filter(|&at| head[at] == bracket) else {
        return false;
    };
    let before: Vec<&[u8]> = words(&head[..open]).collect();
    match (bracket, &before[..]) {
        (b'[', [.., b"graph"]) => true,
        (b'{', [b"strict", b"graph" | b"digraph", ..] | [b"graph" | b"digraph", ..]) => {
            before.len() <= 3 && memmem::find(&head[open..], b"{}") != Some(0)
        }
        _ => false,
    }
}

/// Recognises the formats that are made of lines.
pub(crate) fn from_lines(sample: Sample<'_>, name: &str, options: &ReadOptions) -> Result<Format> {
    let by_name = Format::from_path(name);
    let filled = || sample.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let content = || filled().filter(|line| !matches!(line[0], b'%' | b'#'));
    let first = content().next().unwrap_or_default();
    let banner = |line: &[u8]| {
        ["%%matrixmarket", "%matrixmarket"].iter().any(|b| starts_with_ignoring_case(line, b))
    };
    if filled().take_while(|line| matches!(line[0], b'%' | b'#')).any(banner) {
        return Ok(Format::MatrixMarket);
    }
    if let Some(format) = dimacs_kind(content(), by_name) {
        return Ok(format);
    }
    if ["*vertices", "*network"].iter().any(|start| starts_with_ignoring_case(first, start)) {
        return Ok(Format::Pajek);
    }
    if let Some(format) = nauty_kind(first, content().nth(1), by_name) {
        return Ok(format);
    }
    let numbers = integers(first).unwrap_or_default();
    let pairs_follow = || content().skip(1).take(50).all(|line| words(line).count() == 2);
    let described = options.header.is_some() || options.columns.is_some();
    match (by_name, &numbers[..]) {
        (Some(Format::Metis), [_, _, ..]) => Ok(Format::Metis),
        _ if described => Ok(Format::EdgeList),
        (Some(Format::MatrixMarket), [_, _, _]) => Ok(Format::MatrixMarket),
        (_, &[rows, columns, entries]) if rows == columns && entries > 1 && pairs_follow() => {
            match content().nth(1) {
                Some(_) if !is_metis(sample, &numbers) => Ok(Format::MatrixMarket),
                _ => metis_or_edge_list(sample, &numbers),
            }
        }
        _ => metis_or_edge_list(sample, &numbers),
    }
}

fn dimacs_kind<'a>(
    lines: impl Iterator<Item = &'a [u8]>,
    by_name: Option<Format>,
) -> Option<Format> {
    let mut lines = lines.peekable();
    let named = by_name.filter(|format| matches!(format, Format::Dimacs | Format::Pace));
    let lettered = lines.peek()?.first().is_some_and(|letter| b"cpen".contains(letter));
    let line = lines.find(|line| line[0] != b'c').unwrap_or_default();
    let number = |word: &[u8]| integer(word).is_some();
    match words(line).take(4).collect::<Vec<_>>()[..] {
        [b"p", kind, nodes, _] if !number(kind) && number(nodes) => Some(Format::Dimacs),
        [b"p", b"edge" | b"edges" | b"col" | b"td" | b"tw", ..] => Some(Format::Dimacs),
        [b"e", u, v] if number(u) && number(v) && by_name != Some(Format::EdgeList) => {
            Some(Format::Dimacs)
        }
        _ => named.filter(|_| lettered),
    }
}

fn nauty_kind(first: &[u8], second: Option<&[u8]>, by_name: Option<Format>) -> Option<Format> {
    let coded = |line: &[u8]| line.iter().all(|byte| matches!(byte, b':' | b';' | b'?'..=b'~'));
    // A damaged first line should still be reported as graph6.
    let looks_coded = by_name.is_none()
        && !first.is_empty()
        && coded(first)
        && second.is_some_and(nauty::is_graph_line);
    let looks_whole =
        nauty::is_graph_line(first) && (by_name.is_none() || second.is_none_or(coded));
    if first.starts_with(b">>sparse6<<") || (first.starts_with(b":") && coded(first)) {
        Some(Format::Sparse6)
    } else if first.starts_with(b">>graph6<<") || looks_whole || looks_coded {
        Some(Format::Graph6)
    } else {
        by_name.filter(|format| format.is_stream())
    }
}

fn metis_or_edge_list(sample: Sample<'_>, first_row: &[u64]) -> Result<Format> {
    if !is_metis(sample, first_row) {
        Ok(Format::EdgeList)
    } else if sample.lines().filter(|line| !line.starts_with(b"%")).any(|line| {
        let width = words(line).count();
        width != 2 && (width > 0 || !sample.is_whole)
    }) {
        Ok(Format::Metis)
    } else {
        let cause = "the file is valid both as METIS and as an edge list; choose with `--format`";
        Err(ReadError::ambiguous(cause))
    }
}

/// Whether the rows fit the METIS header: exactly for a short file, and by their ragged shape
/// for a long one.
fn is_metis(sample: Sample<'_>, header: &[u64]) -> bool {
    let &[nodes, edges, ref flags @ ..] = header else { return false };
    let plain = matches!(flags, [] | [0]);
    if !(plain || matches!(flags, [1 | 10 | 11 | 100 | 101 | 110 | 111] | [10 | 11 | 110 | 111, _]))
    {
        return false;
    }
    let rows = sample.lines().filter(|line| !line.starts_with(b"%")).skip(1).take(1000);
    let in_range = |row: &Vec<u64>| !plain || row.iter().all(|node| (1..=nodes).contains(node));
    let rows = rows.map(|row| integers(row).filter(in_range));
    let Some(rows) = rows.collect::<Option<Vec<_>>>() else { return false };
    if plain && sample.is_whole && rows.len() < 1000 {
        let lists = |u: u64, v: u64| rows.get(u as usize - 1).is_some_and(|row| row.contains(&v));
        let entries = rows.iter().map(Vec::len).sum::<usize>() as u64;
        return rows.len() as u64 >= nodes
            && edges > 0
            && Some(entries) == edges.checked_mul(2)
            && rows.iter().zip(1..).all(|(row, u)| row.iter().all(|&v| v != u && lists(v, u)));
    }
    let mut widths: Vec<usize> = rows.iter().map(Vec::len).filter(|&width| width > 0).collect();
    widths.sort_unstable();
    widths.dedup();
    widths.len() >= 3
}
