//! Personalised PageRank from every node, by the pushes of Andersen, Chung and Lang.

use std::collections::VecDeque;
use std::sync::Arc;

use graphsieve_graph::Node;
use graphsieve_rewire::Rewired;
use rayon::prelude::*;

use super::{Picks, pick};

const RESTART: f32 = 0.85;
/// A node passes its mass on only if that gives this much to the average edge. So past its own
/// edges, a source costs a bounded time whatever the size of the graph.
const LEAST_SHARE: f32 = 2e-5;

/// Each node's picks, once every group has a supernode that is joined to its members.
/// Unless `uses_own_group`, a node's picks are found as if it were in no group.
pub(super) fn picks(
    graph: &Rewired,
    groups: &[Vec<Node>],
    uses_own_group: bool,
    seed: u64,
) -> Arc<[Picks]> {
    let (walks, nodes) = (Walks::new(graph, groups, uses_own_group), graph.graph().nodes());
    let node_count = nodes.len();
    // A task's scratch space is O(n), so there are only a few tasks for each thread.
    let task_nodes = node_count.div_ceil(4 * rayon::current_num_threads()).max(1);
    let from = |masses: &mut Masses, node| pick(node, walks.ranks(node, masses), node_count, seed);
    let nodes = nodes.into_par_iter().with_min_len(task_nodes);
    nodes.map_init(|| Masses::new(walks.edges.len()), from).collect::<Vec<_>>().into()
}

/// The graph with its supernodes, which come last.
struct Walks {
    node_count: usize,
    /// Each node's neighbours and the weights to them. Any supernode is the last.
    edges: Vec<Vec<(Node, f32)>>,
    uses_own_group: bool,
}

/// One source's working space, all zero between sources.
struct Masses {
    /// What has ever arrived at each node. Its rank is `RESTART` times that.
    arrived: Vec<f32>,
    /// The part that has not been passed on.
    waiting: Vec<f32>,
    touched: Vec<Node>,
    queue: VecDeque<Node>,
}

impl Masses {
    fn new(nodes: usize) -> Self {
        let (touched, queue) = Default::default();
        Self { arrived: vec![0.0; nodes], waiting: vec![0.0; nodes], touched, queue }
    }
}

impl Walks {
    /// An edge to a supernode weighs as much as the average edge.
    fn new(graph: &Rewired, groups: &[Vec<Node>], uses_own_group: bool) -> Self {
        let mean = graph.weights().iter().sum::<f64>() / graph.weights().len() as f64;
        let row = |node| {
            let weighty = graph.neighbors(node).filter(|edge| edge.1 > 0.0);
            weighty.map(|(other, weight)| (other, (weight / mean) as f32)).collect()
        };
        let mut edges: Vec<Vec<_>> = graph.graph().nodes().map(row).collect();
        for members in groups {
            let supernode = edges.len() as Node;
            members.iter().for_each(|&member| edges[member as usize].push((supernode, 1.0)));
            edges.push(members.iter().map(|&member| (member, 1.0)).collect());
        }
        Self { node_count: graph.graph().node_count(), edges, uses_own_group }
    }

    /// The other real nodes that walks from `source` reach, with their ranks.
    fn ranks(&self, source: Node, masses: &mut Masses) -> Vec<(Node, f32)> {
        let Masses { arrived, waiting, touched, queue } = masses;
        let is_real = |node: Node| (node as usize) < self.node_count;
        (arrived[source as usize], waiting[source as usize]) = (1.0, 1.0);
        touched.push(source);
        queue.push_back(source);
        while let Some(node) = queue.pop_front() {
            let edges = match &self.edges[node as usize][..] {
                [real @ .., last] if node == source && !self.uses_own_group && !is_real(last.0) => {
                    real
                }
                all => all,
            };
            let total: f32 = edges.iter().map(|edge| edge.1).sum();
            let share = (1.0 - RESTART) * std::mem::take(&mut waiting[node as usize]) / total;
            for &(other, weight) in edges {
                let (at, mass) = (other as usize, (share * weight).max(f32::MIN_POSITIVE));
                let enough = LEAST_SHARE * self.edges[at].len() as f32;
                if arrived[at] == 0.0 {
                    touched.push(other);
                }
                if waiting[at] < enough && waiting[at] + mass >= enough {
                    queue.push_back(other);
                }
                arrived[at] += mass;
                waiting[at] += mass;
            }
        }
        let rank = |node: Node| {
            waiting[node as usize] = 0.0;
            (node, RESTART * std::mem::take(&mut arrived[node as usize]))
        };
        touched.drain(..).map(rank).filter(|&(node, _)| node != source && is_real(node)).collect()
    }
}

#[cfg(test)]
mod tests {
    use graphsieve_graph::generate;
    use graphsieve_rewire::{Rule, rewire};

    use super::*;

    #[test]
    fn ranks_match_the_power_series() {
        let graph = rewire(&generate::gnm(40, 60, 1).unwrap(), Rule::Tas);
        let walks = Walks::new(&graph, &[(0..15).collect(), (20..40).collect()], true);
        let mut masses = Masses::new(42);
        for source in 0..40 {
            let (mut walkers, mut expected) = (vec![0.0f32; 42], vec![0.0; 42]);
            walkers[source] = 1.0;
            for _ in 0..20 {
                let mut next = vec![0.0; 42];
                for (node, edges) in walks.edges.iter().enumerate() {
                    expected[node] += RESTART * walkers[node];
                    let total: f32 = edges.iter().map(|edge| edge.1).sum();
                    let share = (1.0 - RESTART) * walkers[node] / total;
                    edges.iter().for_each(|&(to, weight)| next[to as usize] += share * weight);
                }
                walkers = next;
            }
            for (node, rank) in walks.ranks(source as Node, &mut masses) {
                expected[node as usize] -= rank;
            }
            assert!((0..40).all(|node| node == source || expected[node].abs() < 1e-4));
        }
    }

    #[test]
    fn picks_need_not_reveal_a_node_s_own_group() {
        let graph = Rewired::unchanged(generate::gnm(30, 20, 1).unwrap());
        let of_first = |groups: &[Vec<Node>], own| picks(&graph, groups, own, 0)[0];
        let lonely = graph.graph().nodes().skip(1).filter(|&v| graph.graph().degree(v) == 0);
        let lonely: Vec<Node> = lonely.collect();
        let joined = [[&[0], &lonely[..]].concat()];
        assert_eq!(of_first(&joined, false), of_first(std::slice::from_ref(&lonely), false));
        assert_ne!(of_first(&joined, true), of_first(&joined, false));
    }
}
