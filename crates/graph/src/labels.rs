use std::borrow::Cow;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::Node;

/// The names that a graph's nodes have outside, in both directions.
///
/// Consecutive numbers take no space, other numbers 8 bytes a node, and text its length and
/// 8 bytes. Like [`Graph`](crate::Graph)'s accessors, [`Labels::get`] panics on an unknown id.
///
/// ```
/// # use graphsieve_graph::Labels;
/// let labels = Labels::from_texts(["Valjean", "Javert"]);
/// assert_eq!(labels.get(1).to_string(), "Javert");
/// assert_eq!(labels.node("Valjean"), Some(0));
/// assert_eq!(Labels::from_bytes(&labels.to_bytes()), Some(labels));
/// ```
#[derive(Debug, Clone)]
pub struct Labels {
    names: Names,
    /// The nodes by the hash of their label, made by the first search.
    nodes: OnceLock<(HashTable<Node>, RandomState)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Names {
    Consecutive { first: u64, count: usize },
    Numbers(Vec<u64>),
    Texts { joined: String, ends: Vec<usize> },
}

/// One node's name. It prints as the file spelled it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label<'a> {
    /// A whole number in plain decimal form.
    Number(u64),
    /// Any text.
    Text(&'a str),
}

impl<'a> Label<'a> {
    /// The label as a field of a CSV or TSV table, in quotes unless it is plain.
    ///
    /// With `for_spreadsheet`, inner spaces need no quotes, and a label that a spreadsheet would
    /// run as a formula gets a space before it, which graphsieve's readers trim.
    ///
    /// ```
    /// # use graphsieve_graph::Label;
    /// let fields = ["Ada", "-5", "a,b", "=1+1"].map(|text| Label::Text(text).field(true));
    /// assert_eq!(fields, ["Ada", "-5", "\"a,b\"", "\" =1+1\""]);
    /// ```
    pub fn field(self, for_spreadsheet: bool) -> Cow<'a, str> {
        let Self::Text(text) = self else { return self.to_string().into() };
        let is_formula = match text.as_bytes() {
            [b'=', ..] => true,
            [b'+' | b'-', _, ..] => !text.parse().is_ok_and(f64::is_finite),
            // A handle such as `@ada` calls no function.
            [b'@', ..] => !text[1..].chars().all(|c| c.is_alphanumeric() || "_.".contains(c)),
            _ => false,
        };
        let guard = if for_spreadsheet && is_formula { " " } else { "" };
        // Other tables may be split at any space.
        let keeps_spaces = for_spreadsheet && text.trim() == text;
        let is_plain =
            |c: char| c.is_alphanumeric() || "_-.:".contains(c) || keeps_spaces && c == ' ';
        if guard.is_empty() && text.chars().all(is_plain) {
            return text.into();
        }
        format!("\"{guard}{}\"", text.replace('"', "\"\"")).into()
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

impl Labels {
    fn new(names: Names) -> Self {
        Self { names, nodes: OnceLock::new() }
    }

    /// The labels `first`, `first + 1`, ... for `count` nodes.
    pub fn consecutive(first: u32, count: usize) -> Self {
        Self::new(Names::Consecutive { first: if count == 0 { 0 } else { first.into() }, count })
    }

    /// One number for each node, in order of id.
    pub fn from_numbers(numbers: Vec<u64>) -> Self {
        let consecutive = numbers.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1));
        match u32::try_from(numbers.first().copied().unwrap_or(0)) {
            Ok(first) if consecutive => Self::consecutive(first, numbers.len()),
            _ => Self::new(Names::Numbers(numbers)),
        }
    }

    /// One text for each node, in order of id.
    pub fn from_texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut joined = String::new();
        let mut append = |text: &str| {
            joined.push_str(text);
            joined.len()
        };
        let ends = texts.into_iter().map(|text| append(text.as_ref())).collect();
        Self::new(Names::Texts { joined, ends })
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        match &self.names {
            Names::Consecutive { count, .. } => *count,
            Names::Numbers(numbers) => numbers.len(),
            Names::Texts { ends, .. } => ends.len(),
        }
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The label of `node`.
    #[inline]
    pub fn get(&self, node: Node) -> Label<'_> {
        let index = node as usize;
        match &self.names {
            Names::Consecutive { first, count } => {
                assert!(index < *count, "node {node} is not among {count} labels");
                Label::Number(first + u64::from(node))
            }
            Names::Numbers(numbers) => Label::Number(numbers[index]),
            Names::Texts { joined, ends } => {
                let start = index.checked_sub(1).map_or(0, |previous| ends[previous]);
                Label::Text(&joined[start..ends[index]])
            }
        }
    }

    /// Every label, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Label<'_>> {
        (0..self.len() as Node).map(|node| self.get(node))
    }

    /// The node with this label, or the first of several. The first call takes O(n), others O(1).
    pub fn node(&self, label: &str) -> Option<Node> {
        let wanted = match &self.names {
            Names::Consecutive { first, count } => {
                let index = label.parse::<u64>().ok()?.checked_sub(*first)?;
                return (index < *count as u64).then_some(index as Node);
            }
            Names::Numbers(_) => Label::Number(label.parse().ok()?),
            Names::Texts { .. } => Label::Text(label),
        };
        let (nodes, hasher) = self.nodes.get_or_init(|| {
            let (mut nodes, hasher) =
                (HashTable::with_capacity(self.len()), RandomState::default());
            let hash = |&node: &Node| hasher.hash_one(self.get(node));
            for node in 0..self.len() as Node {
                let is_same = |&other: &Node| self.get(other) == self.get(node);
                nodes.entry(hash(&node), is_same, hash).or_insert(node);
            }
            (nodes, hasher)
        });
        nodes.find(hasher.hash_one(wanted), |&node| self.get(node) == wanted).copied()
    }

    /// A portable form for saving. Saved indexes hold it, so it must stay readable.
    ///
    /// Little-endian 64-bit words give the kind and the count, then the first label (kind 0),
    /// every label (kind 1), or where each label ends in the UTF-8 that follows (kind 2).
    pub fn to_bytes(&self) -> Vec<u8> {
        let (kind, words, text) = match &self.names {
            Names::Consecutive { first, .. } => (0, vec![*first], ""),
            Names::Numbers(numbers) => (1, numbers.clone(), ""),
            Names::Texts { joined, ends } => {
                (2, ends.iter().map(|&end| end as u64).collect(), joined.as_str())
            }
        };
        let words = [kind, self.len() as u64].into_iter().chain(words);
        words.flat_map(u64::to_le_bytes).chain(text.bytes()).collect()
    }

    /// Reads what [`Labels::to_bytes`] wrote, or gives `None` for anything else.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (head, body) = split_words(bytes, 2)?;
        let count = Node::try_from(head[1]).ok()? as usize;
        let (words, text) = split_words(body, if head[0] == 0 { 1 } else { count })?;
        match (head[0], text) {
            (0, []) => Some(Self::consecutive(words[0].try_into().ok()?, count)),
            (1, []) => Some(Self::from_numbers(words)),
            (2, _) => {
                let joined = str::from_utf8(text).ok()?.to_owned();
                let ends = words.into_iter().map(|end| usize::try_from(end).ok());
                let ends: Vec<usize> = ends.collect::<Option<_>>()?;
                let valid = ends.is_sorted()
                    && ends.iter().all(|&end| joined.is_char_boundary(end))
                    && ends.last().copied().unwrap_or(0) == joined.len();
                valid.then(|| Self::new(Names::Texts { joined, ends }))
            }
            _ => None,
        }
    }
}

fn split_words(bytes: &[u8], count: usize) -> Option<(Vec<u64>, &[u8])> {
    let (words, rest) = bytes.split_at_checked(count.checked_mul(8)?)?;
    Some((words.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect(), rest))
}

impl PartialEq for Labels {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

impl Eq for Labels {}

#[cfg(test)]
mod tests {
    use super::*;

    fn each_kind() -> [Labels; 3] {
        [
            Labels::consecutive(1, 3),
            Labels::from_numbers(vec![u64::MAX, 3, 100_000_000]),
            Labels::from_texts(["zoë", "", "007"]),
        ]
    }

    #[test]
    fn labels_lead_back_to_their_nodes() {
        for labels in each_kind() {
            for (label, node) in labels.iter().zip(0..) {
                assert_eq!(labels.node(&label.to_string()), Some(node));
            }
            assert!(["0", "4", "7", "zoe"].iter().all(|absent| labels.node(absent).is_none()));
        }
    }

    #[test]
    fn saved_labels_load_only_when_whole() {
        for labels in each_kind() {
            let bytes = labels.to_bytes();
            assert!((0..bytes.len()).all(|cut| Labels::from_bytes(&bytes[..cut]).is_none()));
            assert_eq!(Labels::from_bytes(&bytes), Some(labels));
        }
    }
}
