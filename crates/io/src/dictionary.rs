//! Ids for the names of nodes.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{MAX_NODES, Node};

use crate::error::{ReadError, Result};
use crate::text::plain_integer;

/// How many lookups share their waits for memory. What they load must stay in the cache.
pub(crate) const BATCH: usize = 256;

/// Follows each text. It is no part of any UTF-8.
const END: u8 = 0xff;

/// Many short texts in one allocation.
///
/// They are held as bytes, so that plain ASCII needs no decoding each time that it is mentioned.
/// Whoever pushes a text has checked that it is UTF-8.
#[derive(Default)]
pub(crate) struct Texts {
    joined: Vec<u8>,
    ends: Vec<usize>,
}

impl Texts {
    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.joined.extend_from_slice(text);
        self.ends.push(self.joined.len());
        self.joined.push(END);
    }

    /// Whether the text that starts at this byte is `text`, told without a load from `ends`.
    #[inline]
    fn is_at(&self, start: usize, text: &[u8]) -> bool {
        matches!(self.joined[start..].strip_prefix(text), Some([END, ..]))
    }

    pub fn clear(&mut self) {
        self.joined.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.joined[self.span(index)]
    }

    #[inline]
    fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |previous| self.ends[previous] + 1)..self.ends[index]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| str::from_utf8(self.get(index)).expect("a text is UTF-8"))
    }
}

/// Gives each distinct text an id, in order of first appearance.
///
/// In a large dictionary every load misses the cache, so it is built to need few: none for the
/// counted names that programs make up, one for a short text, and two for a long one.
#[derive(Default)]
pub(crate) struct Dictionary {
    pub texts: Texts,
    counted: Counted,
    /// The texts after the counted ones, by linear probing, at most half full. A library's table
    /// would not let its slots be loaded ahead.
    slots: Vec<Entry>,
    hasher: RandomState,
}

/// The first texts, as long as they count upward like `n0`, `n1`, `n2`.
#[derive(Default)]
struct Counted {
    prefix: Vec<u8>,
    first: u64,
    count: usize,
}

impl Counted {
    fn starting_with(text: &[u8]) -> Self {
        let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (prefix, number) = text.split_at(text.len() - digits);
        Self { prefix: prefix.to_vec(), first: plain_integer(number).unwrap_or(0), count: 0 }
    }

    /// Where the text would stand if the counting went on for ever.
    #[inline]
    fn position(&self, text: &[u8]) -> Option<usize> {
        let (prefix, number) = text.split_at_checked(self.prefix.len())?;
        let position = plain_integer(number)?.checked_sub(self.first)?;
        usize::try_from(position).ok().filter(|_| prefix.iter().eq(&self.prefix))
    }
}

/// Sixteen bytes that hold a short text whole, or else its hash and where it is.
#[derive(Clone, Copy)]
struct Entry {
    /// The first eight bytes, or where a long text starts among the dictionary's.
    head: u64,
    /// Three more bytes under the length, or a long text's hash with the bit [`Entry::LONG`] set.
    tail: u32,
    id: Node,
}

impl Entry {
    const SHORT_BYTES: usize = 11;
    const LONG: u32 = 1 << 31;
    const VACANT: Self = Self { head: 0, tail: 0, id: Node::MAX };

    fn is_long(self) -> bool {
        self.tail >= Self::LONG
    }

    fn is_vacant(self) -> bool {
        self.id == Node::MAX
    }

    #[inline]
    fn hash(self, hasher: &RandomState) -> usize {
        match self.is_long() {
            true => self.tail as usize,
            false => hasher.hash_one((self.head, self.tail)) as usize,
        }
    }
}

/// A text, ready to be looked up. Its entry has no id or place yet.
#[derive(Clone, Copy)]
struct Key<'a> {
    text: &'a [u8],
    entry: Entry,
    hash: usize,
}

impl<'a> Key<'a> {
    /// The key of `bytes[span]`. The bytes after it let a short text be loaded in one piece.
    #[inline]
    fn new(bytes: &'a [u8], span: Range<usize>, hasher: &RandomState) -> Self {
        let (text, length) = (&bytes[span.clone()], span.len());
        let (head, tail) = if length > Entry::SHORT_BYTES {
            (0, Entry::LONG | hasher.hash_one(text) as u32)
        } else {
            let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
            let piece = bytes[span.start..].first_chunk().copied().unwrap_or_else(padded);
            let piece = u128::from_le_bytes(piece) & ((1 << (8 * length)) - 1);
            (piece as u64, (piece >> 64) as u32 | (length as u32) << 24)
        };
        let entry = Entry { head, tail, ..Entry::VACANT };
        Self { text, entry, hash: entry.hash(hasher) }
    }
}

impl Dictionary {
    /// The id of a text that is known without a lookup.
    #[inline]
    pub fn counted_id(&self, text: &[u8]) -> Option<Node> {
        self.counted.position(text).filter(|&at| at < self.counted.count).map(|at| at as Node)
    }

    pub fn intern(&mut self, text: &[u8]) -> Result<Node> {
        self.intern_key(Key::new(text, 0..text.len(), &self.hasher))
    }

    /// The id of each text, as [`intern`](Self::intern) would give them one by one.
    pub fn intern_all(&mut self, texts: &Texts) -> Result<Vec<Node>> {
        let mut ids = Vec::with_capacity(texts.len());
        let mut keys = Vec::with_capacity(BATCH.min(texts.len()));
        for start in (0..texts.len()).step_by(BATCH) {
            let spans = (start..texts.len().min(start + BATCH)).map(|index| texts.span(index));
            keys.extend(spans.map(|span| Key::new(&texts.joined, span, &self.hasher)));
            self.read_ahead(&keys);
            for key in keys.drain(..) {
                ids.push(self.intern_key(key)?);
            }
        }
        Ok(ids)
    }

    /// Loads what the lookups will need, in loops so short that their cache misses overlap.
    fn read_ahead(&self, keys: &[Key<'_>]) {
        let mask = self.slots.len().wrapping_sub(1);
        let first_slots = || keys.iter().filter_map(|key| self.slots.get(key.hash & mask));
        let tails = first_slots().fold(0, |tails, entry| tails | entry.tail);
        if tails >= Entry::LONG {
            let starts = first_slots().map(|entry| entry.head * u64::from(entry.is_long()));
            starts.for_each(|start| prefetch(&self.texts.joined, start as usize));
        }
    }

    /// The slot that holds the key, or else the vacant one where it belongs.
    #[inline]
    fn slot_of(&self, key: Key<'_>) -> usize {
        let is_key = |entry: Entry| match entry.is_long() {
            true => self.texts.is_at(entry.head as usize, key.text),
            false => entry.head == key.entry.head,
        };
        let mut slot = key.hash;
        loop {
            slot &= self.slots.len() - 1;
            let entry = self.slots[slot];
            if (entry.tail == key.entry.tail && is_key(entry)) || entry.is_vacant() {
                return slot;
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn intern_key(&mut self, key: Key<'_>) -> Result<Node> {
        let entry = (!self.slots.is_empty()).then(|| self.slots[self.slot_of(key)]);
        match entry.filter(|entry| !entry.is_vacant()) {
            Some(entry) => Ok(entry.id),
            None => self.counted_id(key.text).map_or_else(|| self.add(key), Ok),
        }
    }

    fn add(&mut self, key: Key<'_>) -> Result<Node> {
        let (start, id) = (self.texts.joined.len(), self.texts.len());
        if id == MAX_NODES {
            return Err(ReadError::limit(format_args!("a graph has at most {MAX_NODES} nodes")));
        } else if id == 0 {
            self.counted = Counted::starting_with(key.text);
        }
        if self.slots.is_empty() && self.counted.position(key.text) == Some(id) {
            self.counted.count += 1;
        } else {
            if 2 * (id - self.counted.count) >= self.slots.len() {
                self.grow();
            }
            let slot = self.slot_of(key);
            let head = if key.entry.is_long() { start as u64 } else { key.entry.head };
            self.slots[slot] = Entry { head, id: id as Node, ..key.entry };
        }
        self.texts.push(key.text);
        Ok(id as Node)
    }

    /// Taking the old slots in order also fills the new ones in order.
    fn grow(&mut self) {
        let larger = vec![Entry::VACANT; (2 * self.slots.len()).max(64)];
        let mask = larger.len() - 1;
        for entry in std::mem::replace(&mut self.slots, larger) {
            if !entry.is_vacant() {
                let mut slot = entry.hash(&self.hasher) & mask;
                while !self.slots[slot].is_vacant() {
                    slot = (slot + 1) & mask;
                }
                self.slots[slot] = entry;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn batches_number_texts_in_order_of_first_appearance() {
        let (mut texts, mut seen, mut expected) = (Texts::default(), HashMap::new(), Vec::new());
        for step in 0..50_000u64 {
            let text = match step {
                ..500 => format!("é{}", 7 + step),
                _ => "é".repeat(step as usize % 7) + &(step * step % 9973).to_string(),
            };
            texts.push(text.as_bytes());
            let next = seen.len() as Node;
            expected.push(*seen.entry(text).or_insert(next));
        }
        let mut dictionary = Dictionary::default();
        assert_eq!(dictionary.intern_all(&texts), Ok(expected));
        assert!(dictionary.texts.iter().zip(0..).all(|(text, id)| seen[text] == id));
    }
}
