//! Graphs derived from another graph.

use crate::{Budget, Cleaning, Graph, GraphError, Mapped, Node};

impl Graph {
    /// The subgraph on `nodes`, which keep their relative order. Repeats count once.
    ///
    /// Takes time linear in the chosen nodes' degrees, times a logarithm if they are few.
    ///
    /// ```
    /// # use graphsieve_graph::Graph;
    /// let path = Graph::from_edges(4, [(0, 1), (1, 2), (2, 3)])?;
    /// let part = path.induced(&[3, 0, 2])?;
    /// assert_eq!(part.id_map(), [0, 2, 3]);
    /// assert_eq!(part.edges().collect::<Vec<_>>(), [(1, 2)]);
    /// # Ok::<(), graphsieve_graph::GraphError>(())
    /// ```
    pub fn induced(&self, nodes: &[Node]) -> Result<Mapped<Node>, GraphError> {
        self.check_nodes(nodes)?;
        let mut kept = nodes.to_vec();
        kept.sort_unstable();
        kept.dedup();
        Ok(self.induced_within(kept, &Budget::unlimited()).expect("the nodes are valid and sorted"))
    }

    /// Like [`Graph::induced`], for ids in increasing order. Gives `None` once the budget has run
    /// out, or if the ids are not this graph's, in that order.
    pub fn induced_within(&self, kept: Vec<Node>, budget: &Budget) -> Option<Mapped<Node>> {
        if !kept.is_sorted_by(|u, v| u < v) || self.check_nodes(&kept).is_err() {
            return None;
        }
        let arcs: usize = kept.iter().map(|&v| self.degree(v)).sum();
        // A table over all nodes would make many small subgraphs of a large graph quadratic.
        let subgraph = if arcs * 32 < self.node_count() {
            self.relabel(&kept, arcs, budget, |v| {
                kept.binary_search(&v).map_or(0, |at| at as Node + 1)
            })
        } else {
            let mut successors = vec![0; self.node_count()];
            for (&v, successor) in kept.iter().zip(1..) {
                successors[v as usize] = successor;
            }
            self.relabel(&kept, arcs, budget, |v| successors[v as usize])
        };
        Some(Mapped::new(subgraph?, kept, Cleaning::default()))
    }

    /// `successor` gives a kept node's new id plus one, and 0 for any other node.
    fn relabel(
        &self,
        kept: &[Node],
        arcs: usize,
        budget: &Budget,
        successor: impl Fn(Node) -> Node,
    ) -> Option<Graph> {
        let mut offsets = Vec::with_capacity(kept.len() + 1);
        let mut targets = vec![0; arcs];
        let mut end = 0;
        offsets.push(end);
        for &u in kept {
            if offsets.len() % 1024 == 0 && budget.exhausted().is_some() {
                return None;
            }
            for &v in self.neighbors(u) {
                let successor = successor(v);
                targets[end] = successor.wrapping_sub(1);
                end += usize::from(successor != 0);
            }
            offsets.push(end);
        }
        targets.truncate(end);
        targets.shrink_to_fit();
        Some(Graph::from_rows(offsets, targets))
    }

    /// The graph that joins exactly the pairs that this one does not, in O(n²) time and space.
    ///
    /// Fails if the memory cannot be reserved.
    ///
    /// ```
    /// let path = graphsieve_graph::Graph::from_edges(3, [(0, 1), (1, 2)])?;
    /// assert_eq!(path.complement()?.edges().collect::<Vec<_>>(), [(0, 2)]);
    /// # Ok::<(), graphsieve_graph::GraphError>(())
    /// ```
    pub fn complement(&self) -> Result<Graph, GraphError> {
        let n = self.node_count();
        let arcs = n.saturating_mul(n.saturating_sub(1)) - self.targets().len();
        let mut targets = Vec::new();
        let bytes = arcs.saturating_mul(size_of::<Node>()) as u64;
        targets.try_reserve_exact(arcs).map_err(|_| GraphError::OutOfMemory(bytes))?;
        let mut offsets = Vec::with_capacity(n + 1);
        offsets.push(0);
        for u in self.nodes() {
            let (earlier, later) = {
                let row = self.neighbors(u);
                row.split_at(row.partition_point(|&v| v < u))
            };
            let mut gap_start = 0;
            for &skipped in earlier.iter().chain([&u]).chain(later) {
                targets.extend(gap_start..skipped);
                gap_start = skipped + 1;
            }
            targets.extend(gap_start..n as Node);
            offsets.push(targets.len());
        }
        Ok(Graph::from_rows(offsets, targets))
    }
}
