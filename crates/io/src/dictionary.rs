use std::hash::BuildHasher;

use graphsieve_graph::{MAX_NODES, Node};
use hashbrown::HashTable;

use crate::error::{ReadError, Result};

/// Many short texts in one allocation.
#[derive(Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, prefix: &str, text: &str) {
        self.joined.extend([prefix, text]);
        self.ends.push(self.joined.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.joined[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Gives each distinct text an id, in order of first appearance.
#[derive(Default)]
pub(crate) struct Dictionary {
    pub texts: Texts,
    ids: HashTable<Node>,
    hasher: foldhash::fast::RandomState,
}

impl Dictionary {
    pub fn intern(&mut self, text: &str) -> Result<Node> {
        let Self { texts, ids, hasher } = self;
        let hash = hasher.hash_one(text);
        if let Some(&id) = ids.find(hash, |&id| texts.get(id as usize) == text) {
            return Ok(id);
        }
        if texts.len() == MAX_NODES {
            return Err(ReadError::limit(format_args!("a graph has at most {MAX_NODES} nodes")));
        }
        let id = texts.len() as Node;
        texts.push("", text);
        ids.insert_unique(hash, id, |&id| hasher.hash_one(texts.get(id as usize)));
        Ok(id)
    }
}
