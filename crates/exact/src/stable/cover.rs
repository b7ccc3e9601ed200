//! The upper bound: a stable set meets each clique of a cover at most once.

use std::cmp::Reverse;

use graphsieve_graph::{Graph, Node};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::bits::{BitMatrix, Bits, toggle, with_width};
use crate::clique::bounds::Classes;
use crate::simd::Simd;

/// The number of cliques in a greedy cover, which bounds the stability number from above.
///
/// Each of `rounds` further passes can only lower it. A pass takes O(m + n log n) time.
///
/// ```
/// let pentagon = graphsieve_graph::Graph::from_edges(5, (0..5).map(|v| (v, (v + 1) % 5)))?;
/// assert_eq!(graphsieve_exact::stable::clique_cover_bound(&pentagon, 4), 3);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn clique_cover_bound(graph: &Graph, rounds: usize) -> usize {
    let mut cover = Cover::new(graph);
    (0..rounds).for_each(|_| cover.improve(graph));
    cover.len()
}

pub(crate) struct Cover {
    order: Vec<Node>,
    clique_of: Vec<u32>,
    sizes: Vec<u32>,
    rounds: u64,
}

impl Cover {
    pub fn new(graph: &Graph) -> Self {
        Self::guided(graph, |node| graph.degree(node))
    }

    /// Covers the nodes in the order of `key`, such as their cliques in a similar graph.
    pub fn guided(graph: &Graph, key: impl Fn(Node) -> usize) -> Self {
        let mut order: Vec<Node> = graph.nodes().collect();
        order.sort_by_cached_key(|&node| key(node));
        let mut cover = Self { order, clique_of: Vec::new(), sizes: Vec::new(), rounds: 0 };
        cover.assign(graph);
        cover
    }

    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    pub fn clique_of(&self, node: Node) -> usize {
        self.clique_of[node as usize] as usize
    }

    /// Whether unit propagation over the cliques rules out a stable set of `size` nodes.
    pub fn refutes(&self, graph: &Graph, size: usize, simd: Simd) -> bool {
        let mut order = self.order.clone();
        order.sort_by_cached_key(|&node| {
            let clique = self.clique_of(node);
            (Reverse(self.sizes[clique]), clique)
        });
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &node)| places[node as usize] = place);
        let mut conflicts = BitMatrix::default();
        conflicts.reset(order.len());
        for (place, &node) in order.iter().enumerate() {
            let row = conflicts.row_mut(place);
            graph.neighbors(node).iter().for_each(|&v| toggle(row, places[v as usize]));
        }
        size > 0
            && with_width!(conflicts.stride(), S => {
                let all = &mut S::full(order.len());
                Classes::default().branches(simd, conflicts.words(), all, size - 1, true).is_clear()
            })
    }

    /// Covers again, clique by clique in another order, which cannot need more (Culberson).
    pub fn improve(&mut self, graph: &Graph) {
        let mut cliques: Vec<u32> = (0..self.len() as u32).rev().collect();
        match self.rounds % 4 {
            1 => cliques.sort_by_key(|&clique| Reverse(self.sizes[clique as usize])),
            3 => cliques.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(self.rounds)),
            _ => {}
        }
        self.rounds += 1;
        let (mut next_place, mut total) = (vec![0; self.len()], 0);
        for clique in cliques {
            next_place[clique as usize] = total;
            total += self.sizes[clique as usize] as usize;
        }
        for (node, &clique) in graph.nodes().zip(&self.clique_of) {
            self.order[next_place[clique as usize]] = node;
            next_place[clique as usize] += 1;
        }
        self.assign(graph);
    }

    /// Puts each node in turn into the first clique that it extends.
    fn assign(&mut self, graph: &Graph) {
        // Clique number n takes the nodes that are not placed yet, and is too large to extend.
        let unplaced = graph.node_count();
        self.clique_of.clear();
        self.clique_of.resize(unplaced, unplaced as u32);
        self.sizes.clear();
        self.sizes.resize(unplaced + 1, 0);
        let mut joined = vec![(Node::MAX, 0); unplaced + 1];
        let mut count = 0;
        for &node in &self.order {
            let mut chosen = count;
            for &neighbor in graph.neighbors(node) {
                let clique = self.clique_of[neighbor as usize];
                let (seen_by, members) = joined[clique as usize];
                let members = if seen_by == node { members + 1 } else { 1 };
                joined[clique as usize] = (node, members);
                chosen =
                    chosen.min(if members == self.sizes[clique as usize] { clique } else { count });
            }
            self.clique_of[node as usize] = chosen;
            self.sizes[chosen as usize] += 1;
            count += u32::from(chosen == count);
        }
        self.sizes.truncate(count as usize);
    }
}
