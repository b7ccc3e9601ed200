//! What is left of a graph after the reductions, and the way back.

use graphsieve_graph::{Graph, Mapped, Node};

use super::crown::crowns;
use super::demand::Demand;
use super::reduction::{Reducer, Step};
use crate::monitor::Monitor;

/// One run of a [`Reducer`], ending in a renumbering.
struct Round {
    steps: Vec<Step>,
    given_count: usize,
    id_count: usize,
    ids: Vec<Node>,
}

pub(crate) struct Kernel {
    pub graph: Graph,
    /// How much larger the original graph's stability number is.
    pub offset: usize,
    pub demands: Vec<Demand>,
    rounds: Vec<Round>,
}

impl Kernel {
    /// Reduces `graph`. If the monitor stops it, the kernel is valid but larger.
    pub fn new(graph: &Graph, monitor: &Monitor) -> Self {
        Self::of_branch(Reducer::new(graph, Vec::new()), monitor)
            .expect("only a demand can refute a graph")
    }

    /// Goes on from a reducer to which a branch has been applied. `None` if the branch is refuted.
    pub fn of_branch(mut reducer: Reducer, monitor: &Monitor) -> Option<Self> {
        // On the small graphs deep in a search, crowns are rare and further rounds seldom pay.
        let is_thorough = reducer.demands.is_empty() || reducer.graph.id_count() > 1500;
        let (mut offset, mut rounds) = (0, Vec::new());
        loop {
            let given_count = reducer.graph.id_count();
            reducer.run(monitor);
            if reducer.is_refuted {
                return None;
            }
            let (graph, ids) = reducer.graph.freeze();
            let demands = reducer.demands.iter().filter_map(|demand| demand.within(&ids)).collect();
            offset += reducer.steps.len();
            rounds.push(Round {
                steps: reducer.steps,
                given_count,
                id_count: reducer.graph.id_count(),
                ids,
            });

            let is_stopped = monitor.must_stop();
            let crowns =
                if is_stopped || !is_thorough { Vec::new() } else { crowns(&graph, monitor) };
            // A removal can make nodes two steps away reducible; only a new round looks at those.
            let has_shrunk =
                (given_count - graph.node_count()) * if is_thorough { 20 } else { 4 } > given_count;
            if is_stopped || graph.node_count() == 0 || (crowns.is_empty() && !has_shrunk) {
                return Some(Self { graph, offset, demands, rounds });
            }
            reducer = Reducer::new(&graph, demands);
            crowns.into_iter().for_each(|node| reducer.take(node));
        }
    }

    /// The connected components, smallest first.
    pub fn components(&self) -> Vec<Mapped<Node>> {
        let induce =
            |nodes| self.graph.induced(nodes).expect("a component's nodes are the graph's");
        let mut parts: Vec<_> = self.graph.components().iter().map(induce).collect();
        parts.sort_by_key(|part| part.node_count());
        parts
    }

    /// The original graph's id of a node. A node made by a reduction has none.
    pub fn origin(&self, node: Node) -> Option<Node> {
        self.rounds.iter().rev().try_fold(node, |node, round| {
            round.ids.get(node as usize).copied().filter(|&id| (id as usize) < round.given_count)
        })
    }

    /// A stable set of the kernel as a sorted one of the original graph, `offset` nodes larger.
    pub fn lift(&self, mut set: Vec<Node>) -> Vec<Node> {
        for round in self.rounds.iter().rev() {
            let mut chosen = vec![false; round.id_count];
            set.iter().for_each(|&node| chosen[round.ids[node as usize] as usize] = true);
            round.steps.iter().rev().for_each(|step| step.undo(&mut chosen));
            set = (0..round.id_count as Node).filter(|&node| chosen[node as usize]).collect();
        }
        set
    }
}
