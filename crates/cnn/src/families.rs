//! The random graphs that models learn from.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use graphsieve_graph::{Graph, Node, generate};
use graphsieve_image::DEFAULT_SIZE;
use graphsieve_nn::check::require;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::dataset::check_size;
use crate::error::Result;

/// A generator with a spread of parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// G(n, p) with p uniform in (0, 1).
    Uniform,
    /// G(n, p) with a mean degree from 0.3 to 16.
    Sparse,
    /// G(n, p) with a planted clique of up to half the nodes.
    PlantedClique,
    /// The complement of that: a planted stable set.
    PlantedStableSet,
    /// A stochastic block model of two to five blocks, some without inner edges.
    Blocks,
    /// A Chung–Lu graph with power-law weights.
    PowerLaw,
    /// A Barabási–Albert graph, trees included.
    Preferential,
    /// A Watts–Strogatz graph.
    SmallWorld,
    /// A random geometric graph.
    Geometric,
    /// The first n nodes of a grid or torus of one to three dimensions.
    Grid,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 10] = [
        Self::Uniform,
        Self::Sparse,
        Self::PlantedClique,
        Self::PlantedStableSet,
        Self::Blocks,
        Self::PowerLaw,
        Self::Preferential,
        Self::SmallWorld,
        Self::Geometric,
        Self::Grid,
    ];

    fn draw(self, n: usize, random: &mut ChaCha8Rng) -> Result<Graph> {
        let (seed, share) = (random.next_u64(), random.random::<f64>());
        // Skewed towards the sparse end, where the stability number changes fastest.
        let skewed = |low: f64, high: f64| (low + (high - low) * share * share * share).min(high);
        let others = n.saturating_sub(1) as f64;
        Ok(match self {
            _ if n < 3 => generate::gnp(n, share, seed)?,
            Self::Uniform => generate::gnp(n, share, seed)?,
            Self::Sparse => generate::gnp(n, (skewed(0.3, 16.0) / others).min(1.0), seed)?,
            Self::PlantedClique | Self::PlantedStableSet => {
                let size = random.random_range(1..=n / 2);
                let (graph, _) = generate::planted_clique(n, share, size, seed)?;
                if self == Self::PlantedClique { graph } else { graph.complement()? }
            }
            Self::Blocks => blocks(n, share, random)?,
            Self::PowerLaw => {
                let exponent = random.random_range(2.0..3.5);
                let weights = generate::power_law_weights(n, exponent, skewed(1.0, others / 2.0))?;
                generate::chung_lu(&weights, seed)?
            }
            Self::Preferential => {
                generate::barabasi_albert(n, skewed(1.0, others / 2.0) as usize, seed)?
            }
            Self::SmallWorld => {
                let rewire = (1.1 * random.random::<f64>() - 0.1).max(0.0).powi(2);
                generate::watts_strogatz(n, 2 * skewed(1.0, others / 3.0) as usize, rewire, seed)?
            }
            Self::Geometric => {
                generate::random_geometric(n, (skewed(1.0 / others, 2.0) / PI).sqrt(), seed)?.0
            }
            Self::Grid => {
                let mut sides = [0, random.random_range(1..=n.isqrt()), 1];
                if share < 0.3 {
                    sides[2] = random.random_range(1..=(n / sides[1]).isqrt());
                }
                sides[0] = n.div_ceil(sides[1] * sides[2]);
                let first: Vec<Node> = (0..n as Node).collect();
                generate::grid(&sides, random.random())?.induced(&first)?.into_parts().0
            }
        })
    }
}

fn blocks(n: usize, scale: f64, random: &mut ChaCha8Rng) -> Result<Graph> {
    let count = random.random_range(2..=5);
    let mut cuts: Vec<usize> =
        (1..count).map(|_| random.random_range(1..n)).chain([0, n]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let sizes: Vec<usize> = cuts.windows(2).map(|ends| ends[1] - ends[0]).collect();
    let mut chances = vec![vec![0.0; sizes.len()]; sizes.len()];
    for (i, j) in (0..sizes.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let chance = scale * (1.2 * random.random::<f64>() - 0.2).clamp(0.0, 1.0);
        (chances[i][j], chances[j][i]) = (chance, chance);
    }
    Ok(generate::stochastic_block_model(&sizes, &chances, random.next_u64())?)
}

/// An endless, seeded sequence of random graphs, any of which can be made on its own.
///
/// ```
/// let graphs = graphsieve_cnn::RandomGraphs::mixed(10..=20, 1)?;
/// assert!((10..=20).contains(&graphs.graph(1_000_000)?.node_count()));
/// # Ok::<(), graphsieve_cnn::CnnError>(())
/// ```
#[derive(Debug, Clone)]
pub struct RandomGraphs {
    families: Vec<Family>,
    /// Each is equally likely, and so is each size within it.
    node_ranges: Vec<RangeInclusive<usize>>,
    seed: u64,
}

impl RandomGraphs {
    /// Each graph is from a uniformly chosen entry of `families`, with a size uniform in `nodes`.
    pub fn new(families: &[Family], nodes: RangeInclusive<usize>, seed: u64) -> Result<Self> {
        check_size(*nodes.end())?;
        require(!families.is_empty(), "families", "expected at least one")?;
        require(!nodes.is_empty(), "nodes", "the range is empty")?;
        Ok(Self { families: families.to_vec(), node_ranges: vec![nodes], seed })
    }

    /// The published distribution: G(n, p) with n uniform in `nodes` and p uniform in (0, 1).
    pub fn uniform(nodes: RangeInclusive<usize>, seed: u64) -> Result<Self> {
        Self::new(&[Family::Uniform], nodes, seed)
    }

    /// The shipped model's distribution: two fifths [`Family::Uniform`], and equal parts of the
    /// others. If `nodes` allows it, half of the graphs fit the image and half are shrunk.
    pub fn mixed(nodes: RangeInclusive<usize>, seed: u64) -> Result<Self> {
        let (least, most) = (*nodes.start(), *nodes.end());
        let mut graphs =
            Self::new(&[&Family::ALL[..], &[Family::Uniform; 5]].concat(), nodes, seed)?;
        if (least..most).contains(&DEFAULT_SIZE) {
            graphs.node_ranges = vec![least..=DEFAULT_SIZE, DEFAULT_SIZE + 1..=most];
        }
        Ok(graphs)
    }

    /// The graph at `index`.
    pub fn graph(&self, index: usize) -> Result<Graph> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(index as u64);
        let family = self.families[random.random_range(0..self.families.len())];
        let nodes = self.node_ranges[random.random_range(0..self.node_ranges.len())].clone();
        family.draw(random.random_range(nodes), &mut random)
    }
}
