//! Turns an edge list's labels into ids: numbers in increasing order, text in order of appearance.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use graphsieve_graph::{GraphBuilder, Labels, Node};
use rayon::prelude::*;

use super::names;
use super::rows::Rows;
use crate::dictionary::Dictionary;
use crate::error::{ReadError, Result, excerpt};
use crate::text::{integer, plain_integer, real};

const PARALLEL_ARCS: usize = 1 << 16;

/// The rows of all blocks so far.
#[derive(Default)]
pub(super) struct Edges {
    /// Arcs between the file's own numbers.
    pub numbered: GraphBuilder,
    /// Arcs between the dictionary's ids.
    named: GraphBuilder,
    dictionary: Dictionary,
    first_word: Option<(u64, String)>,
    pub repeated_header: Option<u64>,
    pub row_count: usize,
    pub below_threshold: usize,
    /// Loops that stand for no row, and only keep a node.
    pub placeholders: usize,
    /// Loops that were dropped on arrival, as the dictionary keeps their nodes.
    pub named_loops: usize,
}

impl Edges {
    pub fn add(&mut self, rows: Rows) -> Result<()> {
        self.row_count += rows.numbered.len() + rows.named.len() / 2 - rows.below_threshold;
        self.below_threshold += rows.below_threshold;
        self.placeholders += 2 * rows.below_threshold;
        self.first_word = self.first_word.take().or(rows.first_word);
        self.repeated_header = self.repeated_header.or(rows.repeated_header);
        self.numbered.push_chunk(rows.numbered);
        let ids = self.dictionary.intern_all(&rows.named)?;
        let arcs = ids.as_chunks().0.iter().filter(|[u, v]| u != v).copied().collect::<Vec<_>>();
        self.named_loops += ids.len() / 2 - arcs.len();
        self.named.push_chunk(arcs);
        Ok(())
    }

    pub fn has_names(&self) -> bool {
        self.dictionary.texts.len() > 0
    }

    /// The arcs between ids from 0, and the label of each id.
    pub fn number(
        mut self,
        verbatim: bool,
        assumptions: &mut Vec<String>,
    ) -> Result<(GraphBuilder, Labels)> {
        let labels = close_gaps(&mut self.numbered);
        if !self.has_names() {
            return Ok((self.numbered, labels));
        }
        let ids = labels.iter().map(|label| self.dictionary.intern(label.to_string().as_bytes()));
        let ids: Vec<Node> = ids.collect::<Result<_>>()?;
        for &[u, v] in self.numbered.chunks().flatten() {
            self.named.push(ids[u as usize], ids[v as usize]);
        }
        let texts = &self.dictionary.texts;
        let word_count = texts.iter().filter(|text| !names::is_number(text.as_bytes())).count();
        if let Some((line, word)) = &self.first_word
            && !verbatim
            && 2 * word_count < texts.len()
        {
            let word_text = excerpt(word.as_bytes());
            let is_stray = names::is_missing(word.as_bytes()) || names::is_total(word.as_bytes());
            if (is_stray && word_count <= 2) || word.chars().all(char::is_numeric) {
                return Err(ReadError::ambiguous(format_args!(
                    "{word_text} among numbered nodes looks like a missing value, a total or a \
                     mistyped number; mend the row, or pass `--verbatim-labels` if it is a node"
                ))
                .at_line(*line));
            }
            assumptions
                .push(format!("words among the numbers are nodes, as {word_text} on line {line}"));
        }
        let value = if verbatim { plain_integer } else { whole_number };
        let Some(values) =
            texts.iter().map(|text| value(text.as_bytes())).collect::<Option<Vec<_>>>()
        else {
            return Ok((self.named, Labels::from_texts(texts.iter())));
        };

        let mut numbers = values.clone();
        numbers.sort_unstable();
        numbers.dedup();
        let is_padded = |text: &&str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if let Some(padded) = texts.iter().find(is_padded) {
            if numbers.len() == values.len() {
                return Ok((self.named, Labels::from_texts(texts.iter())));
            }
            return Err(ReadError::ambiguous(format_args!(
                "some labels differ only in leading zeros, like those of {padded:?}; write each \
                 node one way, or pass `--verbatim-labels` to keep them apart"
            )));
        }
        if let Some(text) = texts.iter().find(|text| integer(text.as_bytes()).is_none()) {
            assumptions.push(format!("labels such as {text:?} are whole numbers"));
        }
        let ids: Vec<Node> =
            values.iter().map(|value| numbers.partition_point(|n| n < value) as Node).collect();
        self.named.rename(|id| ids[id as usize]);
        Ok((self.named, Labels::from_numbers(numbers)))
    }
}

/// The value of `12`, and of `12.0` or `1.2e1` as data frames save it.
pub(super) fn whole_number(text: &[u8]) -> Option<u64> {
    const EXACT: f64 = (1u64 << 53) as f64;
    integer(text).or_else(|| {
        // `2E5` alone is more likely a name than a number.
        let is_decimal = text.contains(&b'.') || text.contains(&b'+');
        let value = real(text).filter(|_| text[0].is_ascii_digit() && is_decimal)?;
        (value.fract() == 0.0 && value < EXACT).then_some(value as u64)
    })
}

/// Maps each piece of the arcs, in parallel if there are several.
fn map_pieces<T: Send>(arcs: &GraphBuilder, map: impl Fn(&[Node]) -> T + Sync) -> Vec<T> {
    let pieces = arcs.chunks().flat_map(|chunk| chunk.as_flattened().chunks(2 * PARALLEL_ARCS));
    if arcs.arc_count() <= PARALLEL_ARCS {
        pieces.map(map).collect()
    } else {
        pieces.collect::<Vec<_>>().into_par_iter().map(&map).collect()
    }
}

/// The smallest and the largest id, or zeros if there is none.
pub(super) fn id_range(arcs: &GraphBuilder) -> (Node, Node) {
    let widen = |a: (Node, Node), b: (Node, Node)| (a.0.min(b.0), a.1.max(b.1));
    let ranges = map_pieces(arcs, |ids| ids.iter().map(|&id| (id, id)).fold((Node::MAX, 0), widen));
    ranges.into_iter().reduce(widen).unwrap_or_default()
}

/// Replaces each id by its rank among those that occur, which become the labels.
///
/// A bit for each possible id and a count for each word of them stay in the cache long after a
/// table of new ids would have left it. Ids too scattered for that go through a hash table.
fn close_gaps(arcs: &mut GraphBuilder) -> Labels {
    let (smallest, largest) = id_range(arcs);
    let span = (largest - smallest) as usize + 1;
    if span / 64 > arcs.arc_count() / 2 + 64 {
        let mut ranks: HashMap<Node, Node> =
            arcs.chunks().flatten().flatten().map(|&id| (id, 0)).collect();
        let mut ids: Vec<Node> = ranks.keys().copied().collect();
        ids.sort_unstable();
        ranks.extend(ids.iter().copied().zip(0..));
        arcs.rename(|id| ranks[&id]);
        return Labels::from_numbers(ids.into_iter().map(u64::from).collect());
    }

    let place = |id: Node| ((id - smallest) as usize / 64, 1 << ((id - smallest) % 64));
    let seen: Vec<AtomicU64> = (0..span.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
    map_pieces(arcs, |ids| {
        for (word, bit) in ids.iter().map(|&id| place(id)) {
            if seen[word].load(Relaxed) & bit == 0 {
                seen[word].fetch_or(bit, Relaxed);
            }
        }
    });
    let mut count = 0;
    let with_rank = |word: AtomicU64| {
        let bits = word.into_inner();
        count += bits.count_ones() as usize;
        (bits, (count - bits.count_ones() as usize) as Node)
    };
    let words: Vec<(u64, Node)> = seen.into_iter().map(with_rank).collect();
    if count == span {
        if smallest > 0 {
            arcs.rename(|id| id - smallest);
        }
        return Labels::consecutive(smallest, count);
    }
    arcs.rename(|id| {
        let (word, bit) = place(id);
        words[word].1 + (words[word].0 & (bit - 1)).count_ones()
    });
    let mut numbers = Vec::with_capacity(count);
    for (&(mut bits, _), base) in words.iter().zip((u64::from(smallest)..).step_by(64)) {
        while bits != 0 {
            numbers.push(base + u64::from(bits.trailing_zeros()));
            bits &= bits - 1;
        }
    }
    Labels::from_numbers(numbers)
}
