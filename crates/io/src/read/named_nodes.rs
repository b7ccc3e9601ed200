//! What GML and GraphML share: nodes with text ids, which an edge may use before they are declared.

use std::num::NonZeroU64;

use graphsieve_graph::{Direction, GraphBuilder, Labels, Node};

use super::weights::{self, Weight};
use crate::dictionary::{BATCH, Dictionary, Texts};
use crate::error::{ReadError, Result, excerpt};
use crate::text::plain_integer;
use crate::{Format, GraphFile, ReadOptions};

/// The nodes and edges of a document.
#[derive(Default)]
pub(super) struct Document {
    ids: Dictionary,
    /// For each node that is not declared yet, the line of its first edge.
    undeclared: Vec<Option<NonZeroU64>>,
    /// Reaches as far as the last node with a name.
    names: Vec<Option<String>>,
    weights: Vec<(Node, Weight)>,
    /// The ends of the latest edges, which are looked up together.
    waiting_ends: Texts,
    waiting: Vec<WaitingEdge>,
    arcs: GraphBuilder,
    /// The edges that were declared undirected, kept apart only when both directions are asked for.
    undirected: Vec<[Node; 2]>,
}

struct WaitingEdge {
    line: u64,
    mirror: bool,
}

impl Document {
    pub fn declare(&mut self, id: &[u8]) -> Result<Node> {
        self.look_up_edges()?;
        let node = self.ids.intern(id)?;
        match self.undeclared.get_mut(node as usize).map(Option::take) {
            None => self.undeclared.push(None),
            Some(Some(_)) => {}
            Some(None) => {
                let cause = format!("the node id {} is declared twice", excerpt(id));
                return Err(ReadError::malformed(cause));
            }
        }
        Ok(node)
    }

    pub fn name(&mut self, node: Node, name: String) {
        self.names.resize(self.names.len().max(node as usize + 1), None);
        self.names[node as usize] = Some(name);
    }

    /// A `weight` that is no number is somebody's own attribute, and is ignored like the others.
    pub fn weigh(&mut self, node: Node, weight: &str) {
        self.weights.extend(Weight::parse(weight.trim().as_bytes()).map(|weight| (node, weight)));
    }

    /// With `mirror`, the edge counts in both directions.
    #[inline]
    pub fn join(
        &mut self,
        ends: [&[u8]; 2],
        line: impl FnOnce() -> u64,
        mirror: bool,
    ) -> Result<()> {
        if let (Some(u), Some(v)) = (self.ids.counted_id(ends[0]), self.ids.counted_id(ends[1])) {
            self.add_arc(u, v, mirror);
            return Ok(());
        }
        ends.iter().for_each(|end| self.waiting_ends.push(end));
        self.waiting.push(WaitingEdge { line: line(), mirror });
        if self.waiting_ends.len() >= BATCH { self.look_up_edges() } else { Ok(()) }
    }

    #[inline]
    fn add_arc(&mut self, u: Node, v: Node, mirror: bool) {
        self.arcs.push(u, v);
        if mirror && u != v {
            self.undirected.push([v, u]);
        }
    }

    fn look_up_edges(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let ends = self.ids.intern_all(&self.waiting_ends)?;
        self.waiting_ends.clear();
        for (&[u, v], edge) in ends.as_chunks().0.iter().zip(std::mem::take(&mut self.waiting)) {
            while self.undeclared.len() <= u.max(v) as usize {
                self.undeclared.push(NonZeroU64::new(edge.line));
            }
            self.add_arc(u, v, edge.mirror);
        }
        Ok(())
    }

    pub fn finish(
        mut self,
        format: Format,
        direction: Direction,
        options: &ReadOptions,
    ) -> Result<GraphFile> {
        self.look_up_edges()?;
        let ids = &self.ids.texts;
        let mut lines = self.undeclared.iter().enumerate();
        if let Some((node, line)) = lines.find_map(|(node, &line)| Some((node, line?))) {
            let error = ReadError::expected("the id of a declared node", ids.get(node));
            return Err(error.at_line(line.get()));
        }
        // Ids such as `n12` are a program's; any others mean something, and stay the labels.
        let generated = |id: &str| id.trim_start_matches('n').parse::<i64>().is_ok();
        let wanted =
            !options.verbatim_labels && !self.names.is_empty() && ids.iter().all(generated);
        let names: Option<Vec<&str>> =
            (0..ids.len()).map(|node| self.names.get(node)?.as_deref()).collect();
        let named = names.filter(|_| wanted).and_then(|names| distinct_names(names.into_iter()));
        let assumption = match (wanted, &named) {
            (true, Some(_)) => Some("nodes go by their names, not their ids"),
            (true, None) => Some("nodes go by their ids, as their names are missing or repeated"),
            (false, _) => None,
        };
        let labels = named.unwrap_or_else(|| compact_labels(&self.ids));
        let mirrored = self.undirected.len();
        self.arcs.push_chunk(self.undirected);
        let mut file = GraphFile::build(format, self.arcs, labels, direction)?;
        file.cleaning.repeats_merged = file.cleaning.repeats_merged.saturating_sub(mirrored);
        file.weights = weights::gather(&self.weights, ids.len());
        file.assumptions.extend(assumption.map(String::from));
        Ok(file)
    }
}

/// The names as labels, unless two are the same.
pub(super) fn distinct_names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Labels> {
    let mut dictionary = Dictionary::default();
    for (name, node) in names.zip(0..) {
        dictionary.intern(name.as_bytes()).ok().filter(|&id| id == node)?;
    }
    Some(compact_labels(&dictionary))
}

fn compact_labels(dictionary: &Dictionary) -> Labels {
    match dictionary.texts.iter().map(|text| plain_integer(text.as_bytes())).collect() {
        Some(numbers) => Labels::from_numbers(numbers),
        None => Labels::from_texts(dictionary.texts.iter()),
    }
}
