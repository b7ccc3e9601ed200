//! A smaller network with the same resistances between some terminals.
//!
//! No current enters a dead end, and a chain of k edges is one resistor of k ohms. Conjugate
//! gradients would otherwise need an iteration over the whole graph for each edge of a chain.

use graphsieve_graph::{Graph, Node};

/// The terminals, and the nodes where three or more live edges meet.
pub(crate) struct Circuit<'a> {
    graph: &'a Graph,
    /// The live edges at each node, which is 0 in a dead end.
    degrees: Vec<u32>,
    /// The junctions, in increasing order.
    pub junctions: Vec<Node>,
    /// Each node's place among the junctions.
    places: Vec<Option<u32>>,
}

impl<'a> Circuit<'a> {
    /// Takes O(n + m) time and O(n) space.
    pub fn new(graph: &'a Graph, terminals: impl Iterator<Item = Node>) -> Self {
        let mut is_terminal = vec![false; graph.node_count()];
        terminals.for_each(|node| is_terminal[node as usize] = true);
        let mut degrees: Vec<u32> = graph.nodes().map(|v| graph.degree(v) as u32).collect();
        for mut node in graph.nodes() {
            while degrees[node as usize] == 1 && !is_terminal[node as usize] {
                degrees[node as usize] = 0;
                let live = graph.neighbors(node).iter().find(|&&v| degrees[v as usize] > 0);
                node = *live.expect("one edge is left");
                degrees[node as usize] -= 1;
            }
        }
        let is_junction = |&v: &Node| is_terminal[v as usize] || degrees[v as usize] > 2;
        let junctions: Vec<Node> = graph.nodes().filter(is_junction).collect();
        let mut places = vec![None; graph.node_count()];
        junctions.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = Some(place));
        Self { graph, degrees, junctions, places }
    }

    /// The place of a junction, such as a terminal.
    pub fn place(&self, junction: Node) -> usize {
        self.places[junction as usize].expect("the node is a junction") as usize
    }

    /// The place of the far end, and the conductance, of each chain to another junction.
    pub fn resistors(&self, junction: Node) -> impl Iterator<Item = (usize, f64)> {
        let chains = self.live_neighbors(junction).map(move |first| self.follow(junction, first));
        let others = chains.filter(move |&(end, _)| end != junction);
        others.map(|(end, edges)| (self.place(end), 1.0 / f64::from(edges)))
    }

    fn live_neighbors(&self, node: Node) -> impl Iterator<Item = Node> {
        self.graph.neighbors(node).iter().copied().filter(|&v| self.degrees[v as usize] > 0)
    }

    /// The junction at the end of the chain that starts with this edge, and the chain's length.
    fn follow(&self, mut previous: Node, mut node: Node) -> (Node, u32) {
        let mut edges = 1;
        while self.places[node as usize].is_none() {
            let next = self.live_neighbors(node).find(|&v| v != previous);
            (previous, node) = (node, next.expect("a chain has two live edges at each node"));
            edges += 1;
        }
        (node, edges)
    }
}
