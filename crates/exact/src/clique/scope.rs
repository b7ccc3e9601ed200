//! The part of the graph in which a question can have its answer.

use std::ops::Deref;

use graphsieve_graph::{Graph, Mapped, Node};

use super::greedy::keep_common;
use super::subproblem::{Value, value_of};
use crate::monitor::Monitor;

/// The common neighbours of the required nodes, without those of weight zero.
pub(crate) struct Scope<'a> {
    whole: &'a Graph,
    part: Option<Mapped<Node>>,
    pub required: &'a [Node],
    /// The worth of the required nodes.
    pub base: Value,
    /// The weights within the scope. Empty if they are all `unit`.
    pub weights: Vec<Value>,
    unit: Value,
    /// The worth of the nodes left out because the budget ran out first.
    pub unsearched: Value,
}

impl<'a> Scope<'a> {
    pub fn new(
        whole: &'a Graph,
        required: &'a [Node],
        weights: &[Value],
        monitor: &Monitor,
    ) -> Self {
        let worth = |nodes: &[Node]| nodes.iter().map(|&v| value_of(weights, v as usize)).sum();
        let drops_zeros = weights.contains(&0) && weights.iter().any(|&weight| weight > 0);
        let mut unsearched = 0;
        let part = (drops_zeros || !required.is_empty()).then(|| {
            let first = required.first();
            let mut nodes =
                first.map_or_else(|| whole.nodes().collect(), |&v| whole.neighbors(v).to_vec());
            required.iter().skip(1).for_each(|&v| keep_common(&mut nodes, whole.neighbors(v)));
            nodes.retain(|&v| !drops_zeros || weights[v as usize] > 0);
            let at_stake = worth(&nodes);
            whole.induced_within(nodes, &monitor.budget).unwrap_or_else(|| {
                monitor.must_stop();
                unsearched = at_stake;
                Mapped::default()
            })
        });
        let mut weights_within: Vec<Value> = match &part {
            Some(part) => {
                part.id_map().iter().filter_map(|&v| weights.get(v as usize).copied()).collect()
            }
            None => weights.to_vec(),
        };
        let mut unit = 1;
        if weights_within.windows(2).all(|pair| pair[0] == pair[1]) {
            unit = value_of(&std::mem::take(&mut weights_within), 0);
        }
        Self {
            whole,
            part,
            required,
            base: worth(required),
            weights: weights_within,
            unit,
            unsearched,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.part.is_none()
    }

    /// The worth in the input of a clique that is worth `value` within the scope.
    pub fn total(&self, value: Value) -> Value {
        self.base + value * self.unit
    }

    /// The least worth within the scope that makes `size` nodes in all.
    pub fn needed(&self, size: usize) -> Value {
        size.saturating_sub(self.required.len()) as Value
    }

    /// Those of the input's `nodes` that lie within the scope.
    pub fn lower<'n>(&'n self, nodes: &'n [Node]) -> impl Iterator<Item = Node> + 'n {
        nodes.iter().filter_map(|&node| match &self.part {
            Some(part) => part.id_map().binary_search(&node).ok().map(|at| at as Node),
            None => Some(node),
        })
    }

    /// A clique within the scope, as a sorted clique of the input with the required nodes.
    pub fn lift(&self, clique: &[Node]) -> Vec<Node> {
        let mut nodes = self.part.as_ref().map_or_else(|| clique.to_vec(), |part| part.ids(clique));
        nodes.extend(self.required);
        nodes.sort_unstable();
        nodes
    }
}

impl Deref for Scope<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        self.part.as_deref().unwrap_or(self.whole)
    }
}
