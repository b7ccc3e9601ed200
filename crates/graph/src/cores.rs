//! Core numbers and the degeneracy order, by peeling one level at a time.

use crate::scan::read_ahead;
use crate::{Budget, Graph, Node};

/// The result of repeatedly removing a node of least core number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Degeneracy {
    /// The nodes as removed. Each has at most its core number of neighbours after it.
    pub order: Vec<Node>,
    /// For each node, the largest k such that it lies in a subgraph of minimum degree k.
    pub core_numbers: Vec<u32>,
}

impl Degeneracy {
    /// The largest core number.
    pub fn max_core(&self) -> usize {
        self.order.last().map_or(0, |&v| self.core_numbers[v as usize] as usize)
    }
}

impl Graph {
    /// The core number of every node, in O(n + m) time and O(n) space.
    ///
    /// ```
    /// # use graphsieve_graph::Graph;
    /// let triangle_with_tail = Graph::from_edges(4, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
    /// assert_eq!(triangle_with_tail.core_numbers(), [2, 2, 2, 1]);
    /// # Ok::<(), graphsieve_graph::GraphError>(())
    /// ```
    pub fn core_numbers(&self) -> Vec<u32> {
        self.degeneracy().core_numbers
    }

    /// A degeneracy order with the core numbers, in O(n + m) time and O(n) space.
    pub fn degeneracy(&self) -> Degeneracy {
        self.degeneracy_within(&Budget::unlimited()).expect("an unlimited budget never runs out")
    }

    /// Like [`Graph::degeneracy`], but gives `None` once the budget has run out.
    pub fn degeneracy_within(&self, budget: &Budget) -> Option<Degeneracy> {
        let n = self.node_count();
        // A degree never drops below the current level, so it ends as the core number.
        let mut degrees: Vec<u32> = self.nodes().map(|v| self.degree(v) as u32).collect();
        let mut remaining: Vec<Node> = self.nodes().collect();
        // The spare slot lets the loops below write first and decide afterwards.
        let mut order = vec![0; n + 1];
        let (mut peeled, mut queued) = (0, 0);
        let mut level = 0;
        while queued < n {
            // A node is rescanned once for each level up to its core number: O(m) in all.
            let mut kept = 0;
            for at in 0..remaining.len() {
                let v = remaining[at];
                let degree = degrees[v as usize];
                order[queued] = v;
                queued += usize::from(degree == level);
                remaining[kept] = v;
                kept += usize::from(degree > level);
            }
            remaining.truncate(kept);
            while peeled < queued && queued < n {
                if peeled % 1024 == 1023 && budget.exhausted().is_some() {
                    return None;
                }
                read_ahead(self, &order[peeled..queued]);
                for &v in self.neighbors(order[peeled]) {
                    let degree = degrees[v as usize];
                    degrees[v as usize] = degree - u32::from(degree > level);
                    order[queued] = v;
                    queued += usize::from(degree == level + 1);
                }
                peeled += 1;
            }
            level += 1;
        }
        order.pop();
        Some(Degeneracy { order, core_numbers: degrees })
    }
}
