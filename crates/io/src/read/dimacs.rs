//! DIMACS text, and the PACE form of it that leaves out the `e`.

use graphsieve_graph::{Direction, Labels, Node};

use super::entries::{Entries, Syntax, truncated};
use super::weights;
use crate::error::{ReadError, Result};
use crate::text::{Lines, integer, words};
use crate::{Format, GraphFile, ReadOptions};

/// What the `p` line declares.
pub(super) struct Problem {
    pub line: u64,
    pub nodes: Node,
    pub edges: u64,
    pub syntax: Syntax,
}

pub(crate) fn read(mut lines: Lines<'_>, options: &ReadOptions) -> Result<GraphFile> {
    let Problem { line, nodes, edges, syntax } = read_problem(&mut lines, options)?;
    let mut entries = Entries::default();
    entries.read(|block| lines.next_block(block), syntax, false)?;

    let format = if syntax.tag.is_some() { Format::Dimacs } else { Format::Pace };
    let found = entries.count();
    let counted_twice = format == Format::Dimacs && found * 2 == edges;
    if found < edges && !counted_twice {
        return Err(truncated(found, edges, "edges").at_line(lines.last_line()));
    }
    let admitted = options.limits.admit_nodes(nodes.into(), entries.arcs.arc_count());
    let nodes = admitted.map_err(|error| error.at_line(line))?;
    let direction = if syntax.tag == Some(b'a') { options.direction } else { Direction::Either };
    let mut file =
        GraphFile::build(format, entries.arcs, Labels::consecutive(1, nodes), direction)?;
    file.weights = weights::gather(&entries.weights, nodes);
    if found < edges && file.graph.edge_count() as u64 * 2 <= found {
        // Each edge is listed twice, so the header did not count them double.
        return Err(truncated(found, edges, "edges").at_line(lines.last_line()));
    } else if found < edges {
        file.assume(format!("the header's {edges} edges count both directions"));
    } else if found > edges {
        file.assume(format!("all {found} listed edges count, though the header declares {edges}"));
    }
    Ok(file)
}

/// Reads up to the first line after `p` that is not a comment.
pub(super) fn read_problem(lines: &mut Lines<'_>, options: &ReadOptions) -> Result<Problem> {
    const EXPECTED: &str = "`p edge NODES EDGES`";
    let skip_comments = |lines: &mut Lines<'_>| -> Result<()> {
        while let Some([] | [b'c' | b'%' | b'#', ..]) = lines.peek_line()? {
            lines.next_line()?;
        }
        Ok(())
    };
    skip_comments(lines)?;
    let end = lines.last_line();
    let (line, text) = lines.next_line()?.unwrap_or((end, b""));
    let [b"p" | b"P", kind, nodes, edges] = words(text).take(4).collect::<Vec<_>>()[..] else {
        return Err(ReadError::expected(EXPECTED, text).at_line(line));
    };
    let (Some(nodes), Some(edges), false) = (integer(nodes), integer(edges), kind == b"cnf") else {
        return Err(ReadError::expected(EXPECTED, text).at_line(line));
    };
    let usual_tag = if matches!(kind, b"td" | b"tw") { None } else { Some(b'e') };
    let admitted = options.limits.admit_nodes(nodes, usize::MAX);
    let nodes = admitted.map_err(|error| error.at_line(line))? as Node;
    skip_comments(lines)?;
    let tag = match lines.peek_line()? {
        Some([b'0'..=b'9', ..]) => None,
        Some([b'a', ..]) => Some(b'a'),
        Some(_) => Some(b'e'),
        None => usual_tag,
    };
    Ok(Problem { line, nodes, edges, syntax: Syntax { tag, ..Syntax::square(nodes, b'c') } })
}
