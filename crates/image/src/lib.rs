//! Heat maps of graphs: the adjacency matrix at a fixed size, with the degrees on its diagonal.
//!
//! This is the encoding of Davila, "Estimating the stability number of a random graph using
//! convolutional neural networks".
//!
//! ```
//! use graphsieve_graph::Graph;
//! use graphsieve_image::{HeatMap, heat_map};
//!
//! let path = Graph::from_edges(3, [(0, 1), (1, 2)])?;
//! assert_eq!(heat_map(&path).dim(), (64, 64));
//!
//! let hub_first = HeatMap::new(&path).size(4).order(&[1, 0, 2]).levels()?;
//! assert_eq!(hub_first.row(0).to_vec(), [255, 128, 128, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod png_file;
mod resample;

use std::cmp::Reverse;

use graphsieve_graph::{Graph, Node};
pub use ndarray;
use ndarray::Array2;
pub use png_file::{save_png, write_png};
pub use resample::Layers;

/// The side of the published image, in pixels.
pub const DEFAULT_SIZE: usize = 64;

/// The largest side of an image, in pixels.
pub const MAX_SIZE: usize = 8192;

/// Why a heat map could not be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The size is 0 or above [`MAX_SIZE`].
    #[error("an image's size must be from 1 to {MAX_SIZE}, not {0}")]
    Size(usize),
    /// The order does not list every node exactly once.
    #[error("the order must list each of the graph's {0} nodes exactly once")]
    Order(usize),
}

/// The published 64×64 heat map, with levels from 0 to 255, in O(n + m) time and O(n) space.
pub fn heat_map(graph: &Graph) -> Array2<u8> {
    Layers::new(graph, DEFAULT_SIZE, None).into_levels(true)
}

/// The nodes by falling degree, with ties in the order of their ids. O(n log n) time.
pub fn degree_order(graph: &Graph) -> Vec<Node> {
    let mut order: Vec<Node> = graph.nodes().collect();
    order.sort_by_key(|&node| Reverse(graph.degree(node)));
    order
}

/// A heat map of any size, in any node order.
///
/// A graph with no more nodes than the size is padded with zeros. A larger one is shrunk with a
/// triangle filter as wide as the shrink factor, as Pillow does it, so every edge counts.
/// Both take O(n + m + size²) time and O(n + size²) space.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct HeatMap<'a> {
    graph: &'a Graph,
    size: usize,
    order: Option<&'a [Node]>,
    degrees: bool,
}

impl<'a> HeatMap<'a> {
    /// The published settings: 64 pixels a side, nodes in the order of their ids.
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, size: DEFAULT_SIZE, order: None, degrees: true }
    }

    /// Sets the side, in pixels.
    pub fn size(self, size: usize) -> Self {
        Self { size, ..self }
    }

    /// Sets the nodes of the rows, from the top.
    pub fn order(self, order: &'a [Node]) -> Self {
        Self { order: Some(order), ..self }
    }

    /// Whether to add the degrees to the diagonal. They outshine the edges of a large graph.
    pub fn degrees(self, degrees: bool) -> Self {
        Self { degrees, ..self }
    }

    /// The image, scaled so that its largest entry is 255. An edgeless graph gives all zeros.
    pub fn levels(&self) -> Result<Array2<u8>, ImageError> {
        Ok(self.layers()?.into_levels(self.degrees))
    }

    /// The padded or shrunken matrix and degrees, before they are joined and scaled.
    pub fn layers(&self) -> Result<Layers, ImageError> {
        if !(1..=MAX_SIZE).contains(&self.size) {
            return Err(ImageError::Size(self.size));
        }
        let node_count = self.graph.node_count();
        let rows = self.order.map(|order| invert(order, node_count));
        let rows = rows.map(|rows| rows.ok_or(ImageError::Order(node_count))).transpose()?;
        Ok(Layers::new(self.graph, self.size, rows.as_deref()))
    }
}

/// Each node's place in `order`, if that is a permutation.
fn invert(order: &[Node], node_count: usize) -> Option<Vec<Node>> {
    let mut rows = vec![Node::MAX; node_count];
    for (row, &node) in order.iter().enumerate() {
        *rows.get_mut(node as usize)? = row as Node;
    }
    (order.len() == node_count && !rows.contains(&Node::MAX)).then_some(rows)
}
