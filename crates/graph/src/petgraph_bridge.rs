//! Conversion from and to petgraph.

use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::{EdgeRef, GraphProp, IntoEdges, IntoNodeIdentifiers, NodeIndexable};
use petgraph::{Directed, Undirected};

use crate::{Direction, Graph, GraphBuilder, Mapped, Node};

impl Graph {
    /// Converts any undirected petgraph type. Results map back through [`Mapped::ids`].
    ///
    /// Nodes are numbered in petgraph's iteration order, without the holes of a `StableGraph`.
    /// Loops are dropped and parallel edges merged.
    ///
    /// ```
    /// # use graphsieve_graph::{Graph, petgraph::graphmap::UnGraphMap};
    /// let theirs = UnGraphMap::<_, ()>::from_edges([("a", "b"), ("b", "c")]);
    /// let graph = Graph::from_petgraph(&theirs);
    /// let b = graph.node("b").unwrap();
    /// assert_eq!(graph.ids(graph.neighbors(b)), ["a", "c"]);
    /// ```
    ///
    /// # Panics
    ///
    /// With more than [`MAX_NODES`](crate::MAX_NODES) nodes, which petgraph's default index
    /// type cannot hold either.
    pub fn from_petgraph<G>(graph: G) -> Mapped<G::NodeId>
    where
        G: GraphProp<EdgeType = Undirected> + IntoNodeIdentifiers + IntoEdges,
        G: NodeIndexable,
    {
        convert(graph, Direction::Either)
    }

    /// Converts any directed petgraph type; `direction` says which arcs make an edge.
    ///
    /// Otherwise like [`Graph::from_petgraph`].
    pub fn from_directed_petgraph<G>(graph: G, direction: Direction) -> Mapped<G::NodeId>
    where
        G: GraphProp<EdgeType = Directed> + IntoNodeIdentifiers + IntoEdges,
        G: NodeIndexable,
    {
        convert(graph, direction)
    }

    /// Copies the graph into petgraph, where node `v` has the index `v`.
    ///
    /// # Panics
    ///
    /// With 2³² − 1 edges or more, which is petgraph's limit.
    pub fn to_petgraph(&self) -> UnGraph<(), ()> {
        let mut copy = UnGraph::with_capacity(self.node_count(), self.edge_count());
        for _ in self.nodes() {
            copy.add_node(());
        }
        for (u, v) in self.edges() {
            copy.add_edge(NodeIndex::from(u), NodeIndex::from(v), ());
        }
        copy
    }
}

fn convert<G>(graph: G, direction: Direction) -> Mapped<G::NodeId>
where
    G: GraphProp + IntoNodeIdentifiers + IntoEdges + NodeIndexable,
{
    let ids: Vec<G::NodeId> = graph.node_identifiers().collect();
    let mut node_at = vec![0; graph.node_bound()];
    for (node, &id) in ids.iter().enumerate() {
        node_at[graph.to_index(id)] = node as Node;
    }
    let arcs = graph
        .edge_references()
        .map(|edge| [edge.source(), edge.target()].map(|id| node_at[graph.to_index(id)]));
    let mut arcs: Vec<_> = arcs.collect();
    // An undirected `Csr` lists each edge from both ends, which are not repeats.
    if let Some(&[u, v]) = arcs.iter().find(|[u, v]| u != v && !graph.is_directed()) {
        let listed = arcs.iter().filter(|&&arc| arc == [u, v] || arc == [v, u]).count();
        let incident = graph.edges(ids[u as usize]);
        if listed > incident.filter(|edge| edge.target() == ids[v as usize]).count() {
            arcs.retain(|[u, v]| u <= v);
        }
    }
    let mut builder = GraphBuilder::new();
    builder.push_chunk(arcs);
    let (converted, cleaning) =
        builder.build(ids.len(), direction).expect("the node count fits in a node id");
    Mapped::new(converted, ids, cleaning)
}
