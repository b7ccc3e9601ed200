//! Matrix Market. Every stored entry is an edge; a rectangular matrix is a bipartite graph.

use graphsieve_graph::{Direction, Labels, Node};

use super::entries::{Entries, Syntax, truncated};
use crate::error::{ReadError, Result};
use crate::text::{Lines, integers, real, words};
use crate::{Format, GraphFile, ReadOptions};

#[derive(Default)]
struct Header {
    line: u64,
    rows: u64,
    columns: u64,
    /// `None` for an array, which lists every value.
    entries: Option<u64>,
    banner: String,
    size_is_comment: bool,
}

impl Header {
    fn is_symmetric(&self) -> bool {
        self.banner.contains("symmetric") || self.banner.contains("hermitian")
    }
}

pub(crate) fn read(mut lines: Lines<'_>, options: &ReadOptions) -> Result<GraphFile> {
    let header = read_header(&mut lines)?;
    let Header { rows, columns, .. } = header;
    let bipartite = rows != columns;
    let admit = |edges| {
        let nodes = if bipartite { rows.saturating_add(columns) } else { rows };
        options.limits.admit_nodes(nodes, edges).map_err(|error| error.at_line(header.line))
    };
    admit(usize::MAX)?;
    let syntax = Syntax {
        largest: [rows as Node, columns as Node],
        second_offset: if bipartite { rows as Node } else { 0 },
        min_score: options.min_score,
        ..Syntax::square(0, b'%')
    };
    let mut entries = Entries::default();
    let (found, declared) = match header.entries {
        Some(declared) => {
            entries.read(|block| lines.next_block(block), syntax, false)?;
            (entries.count(), declared)
        }
        None => read_array(&mut lines, &header, syntax, &mut entries)?,
    };
    if found < declared {
        return Err(truncated(found, declared, "entries").at_line(lines.last_line()));
    } else if found > declared {
        let cause = format!("the size line declares {declared} entries, but {found} follow");
        return Err(ReadError::malformed(cause).at_line(header.line));
    }

    let nodes = admit(entries.arcs.arc_count())?;
    let labels = if bipartite {
        let side = |name, count| (1..=count).map(move |id| format!("{name}:{id}"));
        Labels::from_texts(side("row", rows).chain(side("column", columns)))
    } else {
        Labels::consecutive(1, nodes)
    };
    let undirected = bipartite || header.is_symmetric();
    let direction = if undirected { Direction::Either } else { options.direction };
    let mut file = GraphFile::build(Format::MatrixMarket, entries.arcs, labels, direction)?;
    file.below_threshold = entries.below_threshold;
    if header.size_is_comment {
        file.assume(format!("the comment on line {} is the size line", header.line));
    } else if header.banner.is_empty() {
        file.assume(format!("line {} is a Matrix Market size line, not an edge", header.line));
    }
    if bipartite {
        file.assume("the matrix is rectangular, so rows and columns are separate nodes");
    }
    Ok(file)
}

fn read_header(lines: &mut Lines<'_>) -> Result<Header> {
    let (mut banner, mut commented) = (String::new(), None);
    while let Some([] | [b'%' | b'#', ..]) = lines.peek_line()? {
        let Some((line, [_, text @ ..])) = lines.next_line()? else { continue };
        let lower = String::from_utf8_lossy(text).to_lowercase();
        if lower.trim_start_matches('%').starts_with("matrixmarket") {
            banner = lower;
        } else if let Some(&[rows, columns, entries]) = integers(text).as_deref() {
            commented = Some((line, rows, columns, entries));
        }
    }
    let text = lines.peek_line()?.unwrap_or_default().to_vec();
    let size = match integers(&text).as_deref() {
        Some(&[rows, columns]) if banner.contains("array") => Some((rows, columns, None)),
        Some(&[rows, columns, entries]) => Some((rows, columns, Some(entries))),
        _ => None,
    };
    // Under a commented size line, three integers may be the first entry and its value.
    let is_entry = |rows, columns| match commented {
        Some((_, r, c, _)) if banner.contains("integer") || banner.contains("real") => {
            rows <= r && columns <= c && (rows, columns) != (r, c)
        }
        _ => false,
    };
    match (size, commented) {
        (Some((rows, columns, entries)), _) if !is_entry(rows, columns) => {
            lines.next_line()?;
            let line = lines.last_line();
            Ok(Header { line, rows, columns, entries, banner, size_is_comment: false })
        }
        (_, Some((line, rows, columns, entries))) => Ok(Header {
            line,
            rows,
            columns,
            entries: Some(entries),
            banner,
            size_is_comment: true,
        }),
        _ => {
            lines.next_line()?;
            let error = ReadError::expected("the size line `ROWS COLUMNS ENTRIES`", &text);
            Err(error.at_line(lines.last_line()))
        }
    }
}

/// Reads values by columns; those that are not zero are edges. Returns how many were found and
/// how many were due.
fn read_array(
    lines: &mut Lines<'_>,
    header: &Header,
    syntax: Syntax,
    entries: &mut Entries,
) -> Result<(u64, u64)> {
    let Header { rows, columns, .. } = *header;
    let skew = u64::from(header.banner.contains("skew"));
    let triangle = header.is_symmetric() && rows == columns;
    let side = rows.saturating_sub(skew);
    let due = if triangle { side * (side + 1) / 2 } else { rows * columns };
    let (mut row, mut column, mut found) = (if triangle { skew } else { 0 }, 0, 0);
    while let Some((line, text)) = lines.next_line()? {
        if matches!(text, [] | [b'%', ..]) {
            continue;
        }
        let parts: Option<Vec<f64>> = words(text).map(real).collect();
        let parts = parts.ok_or_else(|| ReadError::expected("a value", text).at_line(line))?;
        found += 1;
        if found <= due && parts.iter().any(|&part| part != 0.0) {
            if syntax.min_score.is_none_or(|threshold| parts[0] >= threshold) {
                entries.arcs.push(row as Node, column as Node + syntax.second_offset);
            } else {
                entries.below_threshold += 1;
            }
        }
        row += 1;
        if row == rows {
            column += 1;
            row = if triangle { column + skew } else { 0 };
        }
    }
    Ok((found, due))
}
