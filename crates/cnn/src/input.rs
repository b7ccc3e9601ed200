//! From graphs to tensors. Saved models depend on every constant here.

use graphsieve_graph::Graph;
use graphsieve_image::{HeatMap, Layers};
use graphsieve_nn::candle::{Device, Result as TensorResult, Tensor};

use crate::error::Result;
use crate::order::stable_first;
use crate::{Design, Encoding};

/// The number of values that describe a graph's size and density.
pub(crate) const SIZE_FEATURES: usize = 8;

/// The level that stands for 0 in a sorted image, and the number of levels in one unit.
const UNIT: f32 = 64.0;

/// One encoded graph. Pixels are bytes, so a data set takes 4 kB a graph.
#[derive(Debug, Clone)]
pub(crate) struct Input {
    pub(crate) levels: Vec<u8>,
    pub(crate) node_count: usize,
    pub(crate) density: f64,
    /// The size of the stable set that leads a sorted image.
    pub(crate) greedy_size: usize,
}

impl Input {
    pub(crate) fn new(graph: &Graph, design: &Design) -> Result<Self> {
        let map = HeatMap::new(graph).size(design.image_size);
        let (levels, greedy_size) = match design.encoding {
            Encoding::Published => (map.levels()?.into_raw_vec_and_offset().0, 0),
            Encoding::Sorted => {
                let (order, greedy_size) = stable_first(graph);
                (stretch(graph, &map.order(&order).layers()?), greedy_size)
            }
        };
        Ok(Self { levels, node_count: graph.node_count(), density: graph.density(), greedy_size })
    }

    /// The k at which G(n, p) expects one stable set of size k, between whole numbers linearly in
    /// the logarithm.
    fn first_moment_size(&self) -> f64 {
        let (n, log_absent) = (self.node_count as f64, (1.0 - self.density).max(1e-9).ln());
        let mut log_count = n.ln();
        for k in (1..self.node_count).map(|k| k as f64) {
            let change = ((n - k) / (k + 1.0)).ln() + k * log_absent;
            if log_count + change < 0.0 {
                return k + log_count / -change;
            }
            log_count += change;
        }
        n.max(1.0)
    }

    fn size_features(&self, expected: f64, image_size: usize) -> [f32; SIZE_FEATURES] {
        let (n, p) = (self.node_count.max(1) as f64, self.density);
        let shrink = (n / image_size as f64).max(1.0);
        [
            n / 128.0 - 1.0,
            n.ln() - 4.0,
            shrink.ln(),
            2.0 * p - 1.0,
            (p * n + 0.25).ln() / 2.0 - 1.0,
            ((1.0 - p) * n + 0.25).ln() / 2.0 - 1.0,
            expected.ln() - 2.5,
            expected / shrink / 16.0 - 1.0,
        ]
        .map(|feature| feature as f32)
    }
}

/// Off the diagonal: −1 without edges, 0 at the graph's density or in the padding, and at most 1.
/// On it: from 1 at the least degree to 3 at the greatest.
fn stretch(graph: &Graph, layers: &Layers) -> Vec<u8> {
    let size = layers.degrees.len();
    let used = size.min(graph.node_count());
    let degrees = graph.nodes().map(|node| graph.degree(node));
    let least = degrees.min().unwrap_or(0) as f32;
    let spread = (graph.max_degree() as f32 - least).max(1.0);
    let per_share = UNIT / (graph.density() as f32).max(1e-9);
    let mut levels = vec![UNIT as u8; size * size];
    for (y, row) in levels.chunks_mut(size).take(used).enumerate() {
        for (level, share) in row[..used].iter_mut().zip(layers.adjacency.row(y)) {
            *level = ((share * per_share).min(2.0 * UNIT) + 0.5) as u8;
        }
        row[y] = (2.0 * UNIT * (1.0 + (layers.degrees[y] - least) / spread) + 0.5) as u8;
    }
    levels
}

/// Encoded graphs as tensors, one graph a row.
pub(crate) struct Batch {
    pub(crate) images: Tensor,
    pub(crate) sizes: Tensor,
    /// The stability number expected from the size and density alone.
    pub(crate) expected: Tensor,
    pub(crate) greedy: Tensor,
}

impl Batch {
    pub(crate) fn new(inputs: &[&Input], design: &Design, device: &Device) -> TensorResult<Self> {
        let (count, side) = (inputs.len(), design.image_size);
        let (scale, shift) = match design.encoding {
            Encoding::Published => (1.0, 0.0),
            Encoding::Sorted => (1.0 / UNIT, -1.0),
        };
        let mut pixels = Vec::with_capacity(count * side * side);
        let (mut sizes, mut expected, mut greedy) = (Vec::new(), Vec::new(), Vec::new());
        for input in inputs {
            pixels.extend(input.levels.iter().map(|&level| f32::from(level) * scale + shift));
            let size = input.first_moment_size();
            sizes.extend(input.size_features(size, side));
            expected.push(size as f32);
            greedy.push(input.greedy_size.max(1) as f32);
        }
        Ok(Self {
            images: Tensor::from_vec(pixels, (count, side, side, 1), device)?,
            sizes: Tensor::from_vec(sizes, (count, SIZE_FEATURES), device)?,
            expected: Tensor::from_vec(expected, (count, 1), device)?,
            greedy: Tensor::from_vec(greedy, (count, 1), device)?,
        })
    }
}
