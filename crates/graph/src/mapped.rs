use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::OnceLock;

use crate::{Cleaning, Graph, Node};

/// A [`Graph`] that remembers what its nodes were called where it came from.
///
/// It dereferences to the graph, so every solver takes it as it is. Like the graph's accessors,
/// [`Mapped::id`] and [`Mapped::ids`] panic on a node that is out of range.
#[derive(Debug, Clone, Default)]
pub struct Mapped<Id> {
    graph: Graph,
    ids: Vec<Id>,
    cleaning: Cleaning,
    nodes_by_id: OnceLock<HashMap<Id, Node>>,
}

impl<Id: Copy> Mapped<Id> {
    pub(crate) fn new(graph: Graph, ids: Vec<Id>, cleaning: Cleaning) -> Self {
        Self { graph, ids, cleaning, nodes_by_id: OnceLock::new() }
    }

    /// The original id of `node`.
    pub fn id(&self, node: Node) -> Id {
        self.ids[node as usize]
    }

    /// The original ids of `nodes`, such as a solver's answer.
    pub fn ids(&self, nodes: &[Node]) -> Vec<Id> {
        nodes.iter().map(|&node| self.id(node)).collect()
    }

    /// The original id of every node, by node.
    pub fn id_map(&self) -> &[Id] {
        &self.ids
    }

    /// The node that stands for `id`. The first call builds a hash table.
    pub fn node(&self, id: Id) -> Option<Node>
    where
        Id: Hash + Eq,
    {
        let index = || self.ids.iter().copied().zip(0..).collect();
        self.nodes_by_id.get_or_init(index).get(&id).copied()
    }

    /// The loops and repeats that the conversion removed.
    pub fn cleaning(&self) -> Cleaning {
        self.cleaning
    }

    /// The graph, and the original id of every node.
    pub fn into_parts(self) -> (Graph, Vec<Id>) {
        (self.graph, self.ids)
    }
}

impl<Id> Deref for Mapped<Id> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}
