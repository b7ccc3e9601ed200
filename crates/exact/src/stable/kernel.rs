//! What is left of a graph after the reductions, and the way back.

use graphsieve_graph::{Graph, Mapped, Node};

use super::crown::crowns;
use super::reduction::{Reducer, Step};
use crate::monitor::Monitor;

/// One run of a [`Reducer`], ending in a renumbering.
struct Round {
    steps: Vec<Step>,
    id_count: usize,
    ids: Vec<Node>,
}

pub(crate) struct Kernel {
    pub graph: Graph,
    /// How much larger the original graph's stability number is.
    pub offset: usize,
    rounds: Vec<Round>,
}

impl Kernel {
    /// Reduces what is left of `graph` after taking the stable set `taken` and dropping `dropped`.
    /// If the monitor stops it, the kernel is valid but larger.
    pub fn new(graph: &Graph, taken: &[Node], dropped: &[Node], monitor: &Monitor) -> Self {
        let mut kernel = Self { graph: Graph::default(), offset: 0, rounds: Vec::new() };
        kernel.reduce(Reducer::new(graph), taken, dropped, monitor);
        let mut before = graph.node_count();
        while kernel.graph.node_count() > 0 && !monitor.must_stop() {
            let crowns = crowns(&kernel.graph, monitor);
            // A removal can make nodes two steps away reducible; only a new round looks at those.
            let after = kernel.graph.node_count();
            if crowns.is_empty() && (before - after) * crate::tune(22, 20) <= before {
                break;
            }
            before = after;
            kernel.reduce(Reducer::new(&kernel.graph), &crowns, &[], monitor);
        }
        kernel
    }

    fn reduce(
        &mut self,
        mut reducer: Reducer,
        taken: &[Node],
        dropped: &[Node],
        monitor: &Monitor,
    ) {
        dropped.iter().for_each(|&node| reducer.graph.remove(node));
        taken.iter().for_each(|&node| reducer.take(node));
        reducer.run(monitor);
        let ids;
        (self.graph, ids) = reducer.graph.freeze();
        self.offset += reducer.steps.len();
        self.rounds.push(Round { steps: reducer.steps, id_count: reducer.graph.id_count(), ids });
    }

    /// The connected components, smallest first.
    pub fn components(&self) -> Vec<Mapped<Node>> {
        let induce =
            |nodes| self.graph.induced(nodes).expect("a component's nodes are the graph's");
        let mut parts: Vec<_> = self.graph.components().iter().map(induce).collect();
        parts.sort_by_key(|part| part.node_count());
        parts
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
