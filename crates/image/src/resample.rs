//! Padding and shrinking, straight from the edge lists.

use graphsieve_graph::{Graph, Node};
use ndarray::{Array1, Array2};

/// A graph at the size of an image.
#[derive(Debug, Clone, PartialEq)]
pub struct Layers {
    /// The weighted share of each pixel's node pairs that are edges.
    pub adjacency: Array2<f32>,
    /// The weighted mean degree of each row's nodes.
    pub degrees: Array1<f32>,
}

impl Layers {
    /// `rows` gives each node's row in the full matrix.
    pub(crate) fn new(graph: &Graph, size: usize, rows: Option<&[Node]>) -> Self {
        let row = |node: Node| rows.map_or(node, |rows| rows[node as usize]) as usize;
        if graph.node_count() <= size { pad(graph, size, row) } else { shrink(graph, size, row) }
    }

    pub(crate) fn into_levels(mut self, with_degrees: bool) -> Array2<u8> {
        if with_degrees {
            self.adjacency.diag_mut().scaled_add(1.0, &self.degrees);
        }
        let largest = self.adjacency.fold(0.0, |largest, &x| if x > largest { x } else { largest });
        let scale = if largest > 0.0 { 255.0 / largest } else { 0.0 };
        self.adjacency.mapv(|value| (value * scale + 0.5) as u8)
    }
}

fn pad(graph: &Graph, size: usize, row: impl Fn(Node) -> usize) -> Layers {
    let (mut adjacency, mut degrees) = (Array2::zeros((size, size)), Array1::zeros(size));
    for node in graph.nodes() {
        degrees[row(node)] = graph.degree(node) as f32;
        let mut pixels = adjacency.row_mut(row(node));
        graph.neighbors(node).iter().for_each(|&neighbor| pixels[row(neighbor)] = 1.0);
    }
    Layers { adjacency, degrees }
}

/// A node lies between the centres of two pixels, and is shared between them by its distance.
#[derive(Clone, Copy)]
struct Share {
    /// The first of the two, counting a margin pixel before the image.
    pixel: u32,
    /// The second one's share.
    next: f32,
}

impl Share {
    fn weights(self) -> [f64; 2] {
        [1.0 - f64::from(self.next), f64::from(self.next)]
    }
}

fn shrink(graph: &Graph, size: usize, row: impl Fn(Node) -> usize) -> Layers {
    let factor = size as f64 / graph.node_count() as f64;
    let share = |node| {
        let place = (row(node) as f64 + 0.5) * factor + 0.5;
        let pixel = place as u32;
        Share { pixel, next: (place - f64::from(pixel)) as f32 }
    };
    let shares: Vec<Share> = graph.nodes().map(share).collect();
    // A margin on each side takes the weight that falls outside the image.
    let side = size + 2;
    let (mut totals, mut degrees) = (vec![0.0; side], vec![0.0; side]);
    let mut sums = vec![0.0f64; side * side];
    for (node, share) in graph.nodes().zip(&shares) {
        let (pixel, weights) = (share.pixel as usize, share.weights());
        let neighbors = graph.neighbors(node);
        for (offset, weight) in weights.into_iter().enumerate() {
            totals[pixel + offset] += weight;
            degrees[pixel + offset] += weight * neighbors.len() as f64;
        }
        let (upper, lower) = sums[pixel * side..][..2 * side].split_at_mut(side);
        for &neighbor in neighbors.iter().take_while(|&&neighbor| neighbor < node) {
            let other = shares[neighbor as usize];
            for (offset, weight) in other.weights().into_iter().enumerate() {
                upper[other.pixel as usize + offset] += weights[0] * weight;
                lower[other.pixel as usize + offset] += weights[1] * weight;
            }
        }
    }
    let scales: Vec<f64> = totals.iter().map(|total| total.recip()).collect();
    // Each edge was added once, so the matrix is the sums plus their transpose.
    let mean =
        |y: usize, x: usize| (sums[y * side + x] + sums[x * side + y]) * (scales[y] * scales[x]);
    Layers {
        adjacency: Array2::from_shape_fn((size, size), |(y, x)| mean(y + 1, x + 1) as f32),
        degrees: Array1::from_shape_fn(size, |y| (degrees[y + 1] * scales[y + 1]) as f32),
    }
}
