//! The body that DIMACS, PACE, Matrix Market and Pajek share: one pair of ids from 1 a line.

use graphsieve_graph::{GraphBuilder, Node};

use super::weights::Weight;
use crate::error::{ReadError, Result};
use crate::text::{Block, integer, line_from, parse_blocks, real, scan_pair, words};

/// How a format writes its entries.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    /// The letter before each edge. Lines that start with another may weigh a node.
    pub tag: Option<u8>,
    pub comment: u8,
    /// The largest id in each column.
    pub largest: [Node; 2],
    /// Added to the second id, to give a matrix's columns nodes of their own.
    pub second_offset: Node,
    pub min_score: Option<f64>,
}

/// What the body held.
#[derive(Default)]
pub(super) struct Entries {
    pub arcs: GraphBuilder,
    pub weights: Vec<(Node, Weight)>,
    pub below_threshold: usize,
}

#[derive(Default)]
struct Parsed {
    arcs: Vec<[Node; 2]>,
    weights: Vec<(Node, Weight)>,
    below_threshold: usize,
}

impl Entries {
    /// Reads every block. With `mirror`, each entry also gives its reverse.
    pub fn read(
        &mut self,
        next_block: impl FnMut(&mut Block) -> Result<bool> + Send,
        syntax: Syntax,
        mirror: bool,
    ) -> Result<()> {
        let collect = |mut parsed: Parsed| {
            if mirror {
                let reversed = parsed.arcs.iter().filter(|[u, v]| u != v).map(|&[u, v]| [v, u]);
                parsed.arcs.extend(reversed.collect::<Vec<_>>());
            }
            self.arcs.push_chunk(parsed.arcs);
            self.weights.extend(parsed.weights);
            self.below_threshold += parsed.below_threshold;
            Ok(())
        };
        parse_blocks(next_block, |block| syntax.parse_block(block), collect)
    }

    /// The number of edge lines.
    pub fn count(&self) -> u64 {
        (self.arcs.arc_count() + self.below_threshold) as u64
    }
}

impl Syntax {
    /// Bare pairs among `nodes` nodes.
    pub fn square(nodes: Node, comment: u8) -> Self {
        Self { tag: None, comment, largest: [nodes; 2], second_offset: 0, min_score: None }
    }

    fn parse_block(self, block: &Block) -> Result<Parsed> {
        let bytes = &block.bytes[..];
        let mut parsed = Parsed { arcs: Vec::with_capacity(bytes.len() / 8), ..Parsed::default() };
        let mut position = 0;
        while position < bytes.len() {
            if let Some((arc, next)) = self.scan_usual_line(bytes, position) {
                parsed.arcs.push(arc);
                position = next;
            } else {
                let line = line_from(bytes, position);
                let outcome = self.parse_line(line.trim_ascii(), &mut parsed);
                outcome.map_err(|error| error.at_line(block.line_at(position)))?;
                position += line.len();
            }
        }
        Ok(parsed)
    }

    #[inline(always)]
    fn scan_usual_line(self, bytes: &[u8], position: usize) -> Option<([Node; 2], usize)> {
        let start = match self.tag {
            Some(tag) => bytes[position..].starts_with(&[tag, b' ']).then_some(position + 2)?,
            None => position,
        };
        let (ids, next) = scan_pair(bytes, start, b' ')?;
        let [u, v] = ids.map(|id| id.wrapping_sub(1));
        (u < self.largest[0] && v < self.largest[1] && self.min_score.is_none())
            .then(|| ([u, v + self.second_offset], next))
    }

    fn parse_line(self, line: &[u8], parsed: &mut Parsed) -> Result<()> {
        if line.first().is_none_or(|&first| [self.comment, b'%', b'#'].contains(&first)) {
            return Ok(());
        }
        let mut words = words(line);
        let mut word = || words.next().unwrap_or_default();
        if let Some(tag) = self.tag {
            match word().to_ascii_lowercase()[..] {
                [letter] if letter == tag => {}
                [b'n' | b'v'] => {
                    let node = node_id(word(), self.largest[0])?;
                    parsed.weights.push((node, Weight::parse(word())?));
                    return Ok(());
                }
                // Parameters of geometric generators.
                [b'd' | b'x'] => return Ok(()),
                _ => return Err(ReadError::expected(format_args!("`{} U V`", tag as char), line)),
            }
        }
        let (u, v) = (node_id(word(), self.largest[0])?, node_id(word(), self.largest[1])?);
        let kept = match (self.min_score, word()) {
            (None, _) => true,
            (Some(threshold), score) => {
                real(score).ok_or_else(|| ReadError::expected("a score", score))? >= threshold
            }
        };
        parsed.arcs.extend(kept.then_some([u, v + self.second_offset]));
        parsed.below_threshold += usize::from(!kept);
        Ok(())
    }
}

/// Turns an id from 1 into a node.
pub(super) fn node_id(word: &[u8], largest: Node) -> Result<Node> {
    match integer(word) {
        Some(id) if (1..=largest.into()).contains(&id) => Ok((id - 1) as Node),
        _ => Err(ReadError::expected(format_args!("a node from 1 to {largest}"), word)),
    }
}

/// The error for a body shorter than its header says.
pub(super) fn truncated(found: u64, declared: u64, what: &str) -> ReadError {
    ReadError::malformed(format_args!(
        "the file ends after {found} of its {declared} declared {what}; it may be truncated"
    ))
}
