//! Distances from each of many sources.

use graphsieve_graph::{Graph, Node};
use ndarray::Array2;

use super::{Context, FEWEST_SHARED, Seed, UNREACHABLE, WORD_LANES};
use crate::landmark::Result;
use crate::landmark::table::{Table, Width};

/// The exact distance from each of some sources to every node, in as few as four bits each.
#[derive(Debug)]
pub struct Distances {
    table: Table,
    source_components: Vec<u32>,
}

/// Searches from each of `sources`, many at a time.
///
/// For k sources it takes O(k (n + m)) time and O(k n) space. Where distances are short, 512
/// sources cost about as much as a few.
///
/// ```
/// # use graphsieve_exact::landmark::distances_from;
/// let graph = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2)])?;
/// let distances = distances_from(&graph, &[2, 3])?;
/// assert_eq!((distances.get(0, 0), distances.get(0, 1)), (Some(2), None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn distances_from(graph: &Graph, sources: &[Node]) -> Result<Distances> {
    graph.check_nodes(sources)?;
    Distances::search(&Context::new(graph), sources)
}

impl Distances {
    pub(in crate::landmark) fn search(context: &Context<'_>, sources: &[Node]) -> Result<Self> {
        let seed = |(at, &node): (usize, &Node)| Seed { node, columns: at..at + 1 };
        let seeds: Vec<Seed> = sources.iter().enumerate().map(seed).collect();
        let component = |&source: &Node| context.components.labels()[source as usize];
        let source_components = sources.iter().map(component).collect();
        for width in Width::ALL {
            let shared = width <= Width::Byte && sources.len() >= FEWEST_SHARED;
            let columns = sources.len().next_multiple_of(if shared { WORD_LANES } else { 1 });
            if let Some(table) = context.fill(&seeds, width, columns)? {
                return Ok(Self { table, source_components });
            }
        }
        unreachable!("every distance fits in a word")
    }

    /// The distance from `node` to the source at position `source` of the list, if there is a path.
    ///
    /// Like slice indexing, it panics if either is out of range.
    #[inline]
    pub fn get(&self, node: Node, source: usize) -> Option<u32> {
        let connected =
            self.source_components[source] == self.table.places[node as usize].component;
        connected.then(|| self.table.get(node, source))
    }

    /// A row for each node and a column for each source, with [`UNREACHABLE`] where no path exists.
    pub fn to_array(&self) -> Array2<u32> {
        let mut array = Array2::zeros((self.table.places.len(), self.source_components.len()));
        for (row, node) in array.rows_mut().into_iter().zip(0..) {
            let row = row.into_slice().expect("a new array is in row order");
            self.table.read(node, row);
            let own = self.table.places[node as usize].component;
            for (distance, &component) in row.iter_mut().zip(&self.source_components) {
                *distance = if component == own { *distance } else { UNREACHABLE };
            }
        }
        array
    }
}
