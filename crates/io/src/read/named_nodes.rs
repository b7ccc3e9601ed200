//! What GML and GraphML share: nodes with text ids, which an edge may use before they are declared.

use graphsieve_graph::{Direction, GraphBuilder, Labels, Node};

use super::weights::{self, Weight};
use crate::dictionary::Dictionary;
use crate::error::{ReadError, Result, excerpt};
use crate::text::plain_integer;
use crate::{Format, GraphFile, ReadOptions};

/// The nodes and edges of a document. Positions are byte offsets in it.
#[derive(Default)]
pub(super) struct Document {
    ids: Dictionary,
    nodes: Vec<Mention>,
    weights: Vec<(Node, Weight)>,
    arcs: GraphBuilder,
    /// The edges that were declared undirected, kept apart only when both directions are asked for.
    undirected: Vec<[Node; 2]>,
}

struct Mention {
    position: usize,
    declared: bool,
    name: Option<String>,
}

impl Document {
    fn mention(&mut self, id: &str, position: usize) -> Result<Node> {
        let node = self.ids.intern(id)?;
        if node as usize == self.nodes.len() {
            self.nodes.push(Mention { position, declared: false, name: None });
        }
        Ok(node)
    }

    pub fn declare(&mut self, id: &str, position: usize) -> Result<Node> {
        let node = self.mention(id, position)?;
        if std::mem::replace(&mut self.nodes[node as usize].declared, true) {
            let id = excerpt(id.as_bytes());
            return Err(ReadError::malformed(format_args!("the node id {id} is declared twice")));
        }
        Ok(node)
    }

    pub fn name(&mut self, node: Node, name: String) {
        self.nodes[node as usize].name = Some(name);
    }

    /// A `weight` that is no number is somebody's own attribute, and is ignored like the others.
    pub fn weigh(&mut self, node: Node, weight: &str) {
        self.weights.extend(Weight::parse(weight.trim().as_bytes()).map(|weight| (node, weight)));
    }

    /// With `mirror`, the edge counts in both directions.
    pub fn join(
        &mut self,
        [source, target]: [&str; 2],
        position: usize,
        mirror: bool,
    ) -> Result<()> {
        let (u, v) = (self.mention(source, position)?, self.mention(target, position)?);
        self.arcs.push(u, v);
        self.undirected.extend((mirror && u != v).then_some([v, u]));
        Ok(())
    }

    pub fn finish(
        mut self,
        text: &[u8],
        format: Format,
        direction: Direction,
        options: &ReadOptions,
    ) -> Result<GraphFile> {
        let ids = &self.ids.texts;
        if let Some((node, id)) = self.nodes.iter().zip(ids.iter()).find(|(node, _)| !node.declared)
        {
            let error = ReadError::expected("the id of a declared node", id.as_bytes());
            return Err(error.at_line(line_at(text, node.position)));
        }
        // Ids such as `n12` are a program's; any others mean something, and stay the labels.
        let generated = |id: &str| id.trim_start_matches('n').parse::<i64>().is_ok();
        let wanted = !options.verbatim_labels
            && self.nodes.iter().any(|node| node.name.is_some())
            && ids.iter().all(generated);
        let names: Option<Vec<&str>> = self.nodes.iter().map(|node| node.name.as_deref()).collect();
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
        file.weights = weights::gather(&self.weights, self.nodes.len());
        file.assumptions.extend(assumption.map(String::from));
        Ok(file)
    }
}

/// The names as labels, unless two are the same.
pub(super) fn distinct_names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Labels> {
    let mut dictionary = Dictionary::default();
    for (name, node) in names.zip(0..) {
        dictionary.intern(name).ok().filter(|&id| id == node)?;
    }
    Some(compact_labels(&dictionary))
}

fn compact_labels(dictionary: &Dictionary) -> Labels {
    match dictionary.texts.iter().map(|text| plain_integer(text.as_bytes())).collect() {
        Some(numbers) => Labels::from_numbers(numbers),
        None => Labels::from_texts(dictionary.texts.iter()),
    }
}

/// The line of a position in a document with any kind of line ends.
pub(super) fn line_at(text: &[u8], position: usize) -> u64 {
    let before = &text[..position.min(text.len())];
    let ends = |byte| memchr::memchr_iter(byte, before).count() as u64;
    1 + ends(b'\n').max(ends(b'\r'))
}
