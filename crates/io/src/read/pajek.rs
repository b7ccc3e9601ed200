//! Pajek `.net`: `*Vertices`, then sections of edges, arcs, neighbour lists or a matrix.

use graphsieve_graph::{Direction, Labels, Node};

use super::entries::{Entries, Syntax, node_id, truncated};
use super::named_nodes::distinct_names;
use crate::error::{ReadError, Result, excerpt};
use crate::text::{Lines, integer, real, utf8, words};
use crate::{Format, GraphFile, ReadOptions};

struct Network<'o> {
    options: &'o ReadOptions,
    nodes: Node,
    /// In a two-mode network, how many nodes the first mode has.
    first_mode: Option<Node>,
    names: Vec<(Node, String)>,
    entries: Entries,
}

pub(crate) fn read(mut lines: Lines<'_>, options: &ReadOptions) -> Result<GraphFile> {
    let (size_line, mut network) = read_size(&mut lines, options)?;
    each_row(&mut lines, |row| network.read_vertex(row))?;
    let (mut has_section, mut in_network) = (false, true);
    while let Some((line, heading)) = lines.next_line()? {
        let keyword = words(heading).next().unwrap_or_default().to_ascii_lowercase();
        let mirror = keyword.starts_with(b"*edges") && options.direction == Direction::Both;
        has_section = true;
        match &keyword[..] {
            b"*edges" | b"*arcs" => {
                let syntax = Syntax::square(network.nodes, b'%');
                let syntax = Syntax { min_score: options.min_score, ..syntax };
                network.entries.read(
                    |block| lines.next_block_before(b'*', block),
                    syntax,
                    mirror,
                )?;
            }
            b"*edgeslist" | b"*arcslist" => each_row(&mut lines, |r| network.read_list(r, mirror))?,
            b"*matrix" => network.read_matrix(&mut lines)?,
            // A project file goes on with data about the nodes, under a `*Vertices` of its own.
            b"*partition" | b"*vector" | b"*permutation" | b"*cluster" | b"*hierarchy" => {
                in_network = false;
                each_row(&mut lines, |_| Ok(()))?;
            }
            b"*vertices" if !in_network => each_row(&mut lines, |_| Ok(()))?,
            b"*network" | b"*vertices" => {
                let cause = "the file holds several networks; save each in a file of its own";
                return Err(ReadError::ambiguous(cause).at_line(line));
            }
            _ => return Err(ReadError::expected("`*Edges` or `*Arcs`", heading).at_line(line)),
        }
    }
    let Network { nodes, mut names, entries, .. } = network;
    if !has_section && (1..nodes as usize).contains(&names.len()) {
        let error = truncated(names.len() as u64, nodes.into(), "vertices");
        return Err(error.at_line(lines.last_line()));
    }
    let admitted = options.limits.admit_nodes(nodes.into(), entries.arcs.arc_count());
    let nodes = admitted.map_err(|error| error.at_line(size_line))?;

    names.sort_by_key(|name| name.0);
    let complete = names.iter().map(|name| name.0 as usize).eq(0..nodes);
    let wanted = !options.verbatim_labels && !names.is_empty();
    let named = distinct_names(names.iter().map(|name| &name.1[..])).filter(|_| complete && wanted);
    let fell_back = wanted && named.is_none();
    let labels = named.unwrap_or_else(|| Labels::consecutive(1, nodes));
    let mut file = GraphFile::build(Format::Pajek, entries.arcs, labels, options.direction)?;
    file.below_threshold = entries.below_threshold;
    if options.direction == Direction::Both {
        let repeats = &mut file.cleaning.repeats_merged;
        *repeats = repeats.saturating_sub(file.graph.edge_count());
    }
    if fell_back {
        file.assume("nodes go by their numbers, as their names are missing or repeated");
    }
    Ok(file)
}

fn read_size<'o>(lines: &mut Lines<'_>, options: &'o ReadOptions) -> Result<(u64, Network<'o>)> {
    loop {
        let end = lines.last_line();
        let (line, text) = lines.next_line()?.unwrap_or((end, b"*"));
        let lower = text.to_ascii_lowercase();
        let sizes: Vec<u64> = words(text).skip(1).map_while(integer).collect();
        match (words(&lower).next(), &sizes[..]) {
            (None | Some(b"*network" | [b'%' | b'#', ..]), _) => {}
            (Some(b"*vertices"), &[nodes, ref rest @ ..]) => {
                let admitted = options.limits.admit_nodes(nodes, usize::MAX);
                let first_mode = rest.first().filter(|&&n| n < nodes).map(|&n| n as Node);
                let nodes = admitted.map_err(|error| error.at_line(line))? as Node;
                let (names, entries) = Default::default();
                return Ok((line, Network { options, nodes, first_mode, names, entries }));
            }
            _ => return Err(ReadError::expected("`*Vertices NODES`", text).at_line(line)),
        }
    }
}

/// Visits the lines up to the next heading, without comments.
fn each_row(lines: &mut Lines<'_>, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    while lines.peek_line()?.is_some_and(|line| !line.starts_with(b"*")) {
        if let Some((line, row)) = lines.next_line()?
            && !matches!(row, [] | [b'%' | b'#', ..])
        {
            visit(row).map_err(|error| error.at_line(line))?;
        }
    }
    Ok(())
}

impl Network<'_> {
    fn read_vertex(&mut self, row: &[u8]) -> Result<()> {
        let id = words(row).next().unwrap_or_default();
        let node = node_id(id, self.nodes)?;
        let name = match row[id.len()..].trim_ascii_start() {
            [] => id,
            [b'"', rest @ ..] => match memchr::memchr(b'"', rest) {
                Some(end) => &rest[..end],
                None => return Err(ReadError::expected("a closing quote", row)),
            },
            rest => words(rest).next().unwrap_or_default(),
        };
        if !self.options.verbatim_labels {
            self.names.push((node, utf8(name)?.to_owned()));
        }
        Ok(())
    }

    fn read_list(&mut self, row: &[u8], mirror: bool) -> Result<()> {
        if self.options.min_score.is_some() {
            let cause = format!("`--min-score` needs scores, but {} is a list", excerpt(row));
            return Err(ReadError::ambiguous(cause));
        }
        let mut ids = words(row).map(|word| node_id(word, self.nodes));
        let Some(u) = ids.next().transpose()? else { return Ok(()) };
        for v in ids {
            let v = v?;
            self.entries.arcs.push(u, v);
            if mirror && u != v {
                self.entries.arcs.push(v, u);
            }
        }
        Ok(())
    }

    fn read_matrix(&mut self, lines: &mut Lines<'_>) -> Result<()> {
        let offset = self.first_mode.unwrap_or(0);
        let columns = u64::from(self.nodes - offset);
        let due = u64::from(self.first_mode.unwrap_or(self.nodes)) * columns;
        let mirror = offset > 0 && self.options.direction == Direction::Both;
        let mut found = 0;
        each_row(lines, |row| {
            for word in words(row) {
                let value = real(word).filter(|_| found < due).ok_or_else(|| {
                    ReadError::expected(format_args!("a matrix of {due} numbers"), word)
                })?;
                let (u, v) = ((found / columns) as Node, offset + (found % columns) as Node);
                found += 1;
                if value != 0.0 && self.options.min_score.is_some_and(|least| value < least) {
                    self.entries.below_threshold += 1;
                } else if value != 0.0 {
                    self.entries.arcs.push(u, v);
                    if mirror {
                        self.entries.arcs.push(v, u);
                    }
                }
            }
            Ok(())
        })?;
        if found < due {
            return Err(truncated(found, due, "matrix entries").at_line(lines.last_line()));
        }
        Ok(())
    }
}
