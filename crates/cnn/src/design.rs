use graphsieve_nn::Result;
use graphsieve_nn::check::{require, require_within};
use serde::{Deserialize, Serialize};

const MAX_IMAGE_SIZE: usize = 256;
const MAX_WIDTH: usize = 4096;

/// What the network sees of a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// The published heat map, and nothing else. The network's output is the estimate.
    Published,
    /// A heat map with a greedy stable set in its first rows and with its contrast stretched,
    /// along with the number of nodes and the density. The network's output corrects the
    /// stability number expected of a uniform random graph of that size and density.
    Sorted,
}

/// A network's input and layers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    /// The input.
    pub encoding: Encoding,
    /// The side of the image, in pixels.
    pub image_size: usize,
    /// The filters of each convolution block. Multiples of 16 run far faster on the CPU.
    pub filters: Vec<usize>,
    /// Whether each block ends in 2×2 max-pooling.
    pub pool: bool,
    /// The width of the dense layer that reads the last block, or 0 to ignore the image.
    pub image_features: usize,
    /// The widths of further dense layers.
    #[serde(rename = "hidden")]
    pub dense_widths: Vec<usize>,
}

impl Design {
    /// Davila's network.
    pub fn published() -> Self {
        Self {
            encoding: Encoding::Published,
            image_size: graphsieve_image::DEFAULT_SIZE,
            filters: vec![32, 64, 64],
            pool: true,
            image_features: 64,
            dense_widths: Vec::new(),
        }
    }

    /// The default design without its image: a regression on the numbers of nodes and edges.
    pub fn size_only() -> Self {
        Self { image_size: 1, filters: Vec::new(), image_features: 0, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require_within("image_size", self.image_size, 1..=MAX_IMAGE_SIZE)?;
        require_within("image_features", self.image_features, 0..=MAX_WIDTH)?;
        for (name, widths) in [("filters", &self.filters), ("dense_widths", &self.dense_widths)] {
            widths.iter().try_for_each(|&width| require_within(name, width, 1..=MAX_WIDTH))?;
        }
        let has_input = self.image_features > 0 || self.encoding != Encoding::Published;
        require(has_input, "image_features", "the published encoding has no input but the image")
    }
}

/// The shipped model's design.
impl Default for Design {
    fn default() -> Self {
        Self {
            encoding: Encoding::Sorted,
            filters: vec![16, 32, 32],
            dense_widths: vec![96, 64],
            ..Self::published()
        }
    }
}
