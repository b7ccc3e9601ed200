use crate::scan::read_ahead;
use crate::{Graph, Node};

/// A graph's connected components, numbered in the order of their smallest nodes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Components {
    component_of: Vec<u32>,
    members: Vec<Node>,
    starts: Vec<u32>,
}

impl Components {
    /// The number of components.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The component of every node, by node.
    pub fn labels(&self) -> &[u32] {
        &self.component_of
    }

    /// The nodes of one component, in breadth-first order from the smallest.
    pub fn members(&self, component: usize) -> &[Node] {
        &self.members[self.starts[component] as usize..self.starts[component + 1] as usize]
    }

    /// The nodes of each component in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Node]> {
        (0..self.count()).map(|component| self.members(component))
    }
}

impl Graph {
    /// The connected components, in O(n + m) time and O(n) space.
    ///
    /// ```
    /// # use graphsieve_graph::Graph;
    /// let components = Graph::from_edges(4, [(0, 2)])?.components();
    /// assert_eq!(components.labels(), [0, 1, 0, 2]);
    /// # Ok::<(), graphsieve_graph::GraphError>(())
    /// ```
    pub fn components(&self) -> Components {
        const UNSEEN: u32 = u32::MAX;
        let mut component_of = vec![UNSEEN; self.node_count()];
        let mut members = Vec::with_capacity(self.node_count());
        let mut starts = vec![0];
        for root in self.nodes() {
            if component_of[root as usize] != UNSEEN {
                continue;
            }
            let component = starts.len() as u32 - 1;
            let mut visited = members.len();
            component_of[root as usize] = component;
            members.push(root);
            while visited < members.len() && members.len() < self.node_count() {
                read_ahead(self, &members[visited..]);
                for &v in self.neighbors(members[visited]) {
                    if component_of[v as usize] == UNSEEN {
                        component_of[v as usize] = component;
                        members.push(v);
                    }
                }
                visited += 1;
            }
            starts.push(members.len() as u32);
        }
        Components { component_of, members, starts }
    }
}
