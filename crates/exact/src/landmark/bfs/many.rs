//! Distances from each of many sources.

use graphsieve_graph::{Graph, Node};
use ndarray::Array2;

use super::{Context, FEWEST_SHARED, Queue, Seed, UNREACHABLE, WORD_LANES};
use crate::landmark::Result;
use crate::landmark::table::{Table, Width};

/// The exact distance from each of some sources to every node, in as few as four bits each.
#[derive(Debug)]
pub struct Distances {
    /// One for most sources, and another if there are outliers.
    tables: Vec<Table>,
    sources: Vec<Source>,
}

#[derive(Debug, Clone, Copy)]
struct Source {
    table: usize,
    column: usize,
    component: u32,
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

/// Whether each source should be searched apart from the others. A few at the ends of long chains,
/// as web graphs have, would otherwise force wide cells and a slow search on all.
fn outliers(context: &Context<'_>, sources: &[Node]) -> Vec<bool> {
    /// Sources within this distance of one node are close enough for the bit-parallel search.
    const NEAR: u32 = 20;
    if sources.len() > WORD_LANES {
        let hub =
            |members: &[Node]| members.iter().copied().max_by_key(|&v| context.graph.degree(v));
        let mut queue = Queue::new(context.graph);
        let from_hub = queue.search(context.components.iter().filter_map(hub));
        let is_far: Vec<bool> = sources.iter().map(|&v| from_hub[v as usize] > NEAR).collect();
        if 4 * is_far.iter().filter(|&&is_far| is_far).count() < sources.len() {
            return is_far;
        }
    }
    vec![false; sources.len()]
}

fn fill(context: &Context<'_>, seeds: &[Seed]) -> Result<Table> {
    for width in Width::ALL {
        let shared = width <= Width::Byte && seeds.len() >= FEWEST_SHARED;
        let columns = seeds.len().next_multiple_of(if shared { WORD_LANES } else { 1 });
        if let Some(table) = context.fill(seeds, width, columns)? {
            return Ok(table);
        }
    }
    unreachable!("every distance fits in a word")
}

impl Distances {
    pub(in crate::landmark) fn search(context: &Context<'_>, nodes: &[Node]) -> Result<Self> {
        let (mut groups, mut sources) = ([Vec::new(), Vec::new()], Vec::new());
        for (&node, is_outlier) in nodes.iter().zip(outliers(context, nodes)) {
            let table = usize::from(is_outlier);
            let component = context.components.labels()[node as usize];
            let column = groups[table].len();
            groups[table].push(Seed { node, columns: column..column + 1 });
            sources.push(Source { table, column, component });
        }
        let used = &groups[..if groups[1].is_empty() { 1 } else { 2 }];
        let tables = used.iter().map(|seeds| fill(context, seeds)).collect::<Result<_>>()?;
        Ok(Self { tables, sources })
    }

    /// The distance from `node` to the source at position `source` of the list, if there is a path.
    ///
    /// Like slice indexing, it panics if either is out of range.
    #[inline]
    pub fn get(&self, node: Node, source: usize) -> Option<u32> {
        let Source { table, column, component } = self.sources[source];
        let table = &self.tables[table];
        (component == table.places[node as usize].component).then(|| table.get(node, column))
    }

    /// A row for each node and a column for each source, with [`UNREACHABLE`] where no path exists.
    pub fn to_array(&self) -> Array2<u32> {
        let places = &self.tables[0].places;
        let mut array = Array2::zeros((places.len(), self.sources.len()));
        let mut rows: Vec<_> = self.tables.iter().map(|table| vec![0; table.columns]).collect();
        for ((distances, place), node) in array.rows_mut().into_iter().zip(places).zip(0..) {
            self.tables.iter().zip(&mut rows).for_each(|(table, row)| table.read(node, row));
            for (distance, source) in distances.into_iter().zip(&self.sources) {
                let connected = source.component == place.component;
                *distance = if connected { rows[source.table][source.column] } else { UNREACHABLE };
            }
        }
        array
    }
}
