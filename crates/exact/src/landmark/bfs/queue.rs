//! The textbook search, from a set of nodes.

use std::ops::Range;

use graphsieve_graph::scan::read_ahead;
use graphsieve_graph::{Graph, Node};
use rayon::prelude::*;

use super::{Context, GROUP, Seed, UNREACHABLE};
use crate::landmark::Result;
use crate::landmark::table::{Table, write_cells};

/// For every node, the nearest of some sources and the distance to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Nearest {
    /// The distance to the nearest source, or [`UNREACHABLE`].
    pub distances: Vec<u32>,
    /// The nearest source that was listed first, or [`UNREACHABLE`].
    pub sources: Vec<Node>,
}

/// Searches from all of `sources` as one, in O(n + m) time and O(n) space. The result is exact.
///
/// ```
/// # use graphsieve_exact::landmark::nearest_source;
/// let path = graphsieve_graph::generate::grid(&[5], false)?;
/// let nearest = nearest_source(&path, &[4, 0])?;
/// assert_eq!(nearest.distances, [0, 1, 2, 1, 0]);
/// assert_eq!(nearest.sources, [0, 0, 4, 4, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn nearest_source(graph: &Graph, sources: &[Node]) -> Result<Nearest> {
    graph.check_nodes(sources)?;
    let mut nearest = vec![UNREACHABLE; graph.node_count()];
    sources.iter().for_each(|&source| nearest[source as usize] = source);
    let mut queue = Queue::new(graph);
    queue.search_with(sources.iter().copied(), |parent, child| {
        nearest[child as usize] = nearest[parent as usize];
    });
    Ok(Nearest { distances: queue.distances, sources: nearest })
}

/// The space for repeated searches of one graph.
pub(in crate::landmark) struct Queue<'a> {
    graph: &'a Graph,
    /// The last search's distances.
    pub distances: Vec<u32>,
    /// The nodes that the last search reached, nearest first.
    pub order: Vec<Node>,
}

impl<'a> Queue<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, distances: Vec::new(), order: Vec::with_capacity(graph.node_count()) }
    }

    pub fn search(&mut self, sources: impl Iterator<Item = Node>) -> &[u32] {
        self.search_with(sources, |_, _| ());
        &self.distances
    }

    fn search_with(
        &mut self,
        sources: impl Iterator<Item = Node>,
        mut on_tree_edge: impl FnMut(Node, Node),
    ) {
        let Self { graph, distances, order } = self;
        distances.clear();
        distances.resize(graph.node_count(), UNREACHABLE);
        order.clear();
        order.extend(sources.filter(|&v| std::mem::replace(&mut distances[v as usize], 0) != 0));
        let mut head = 0;
        while head < order.len() && order.len() < distances.len() {
            read_ahead(graph, &order[head..]);
            let u = order[head];
            let next = distances[u as usize] + 1;
            for &v in graph.neighbors(u) {
                if distances[v as usize] == UNREACHABLE {
                    distances[v as usize] = next;
                    order.push(v);
                    on_tree_edge(u, v);
                }
            }
            head += 1;
        }
    }
}

/// Fills a group of columns. Returns whether the distances fitted.
pub(super) fn fill(
    context: &Context<'_>,
    seeds: &[Seed],
    table: &mut Table,
    columns: Range<usize>,
) -> bool {
    let search = |queue: &mut Queue<'_>, column: usize| {
        let sources = seeds.iter().filter(|seed| seed.columns.contains(&column));
        queue.search(sources.map(|seed| seed.node));
        std::mem::take(&mut queue.distances)
    };
    let searched = (0..columns.len()).into_par_iter();
    let searched: Vec<_> = searched.map_init(|| Queue::new(context.graph), search).collect();
    let rows = table.cells.chunks_exact_mut(table.stride).zip(&table.places).enumerate();
    let mut cells = [0; GROUP];
    rows.into_iter().all(|(node, (row, place))| {
        for (cell, distances) in cells.iter_mut().zip(&searched) {
            *cell = if distances[node] == UNREACHABLE { 0 } else { distances[node] - place.base };
        }
        write_cells(table.width, row, columns.start, &cells[..columns.len()])
    })
}
