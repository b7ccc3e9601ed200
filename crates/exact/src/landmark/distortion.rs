//! How far bounds and estimates are from the true distances.

use graphsieve_graph::{Components, Graph, Node};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::bfs::{Meeting, Rows, UNREACHABLE};
use super::error::require;
use super::{LandmarkError, LandmarkIndex, Result};

/// Two different, connected nodes and the distance between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KnownDistance {
    /// The nodes.
    pub pair: (Node, Node),
    /// Their distance.
    pub distance: u32,
}

/// Draws uniformly from the pairs of different nodes within a component.
fn sample_pairs(components: &Components, count: usize, random: &mut impl Rng) -> Vec<(Node, Node)> {
    let (mut total, mut ends) = (0, Vec::new());
    for members in components.iter().filter(|members| members.len() > 1) {
        total += members.len() as u64 * (members.len() as u64 - 1);
        ends.push((total, members));
    }
    let draw = |_| {
        let point = random.random_range(0..total);
        let members = ends[ends.partition_point(|&(end, _)| end <= point)].1;
        let first = random.random_range(0..members.len());
        let second = (first + random.random_range(1..members.len())) % members.len();
        (members[first], members[second])
    };
    (0..if total == 0 { 0 } else { count }).map(draw).collect()
}

/// Draws `count` connected pairs uniformly, with replacement, and finds each distance by a
/// bidirectional search. A graph without edges gives none.
///
/// The distances are exact. Each takes O(n + m) time at worst. Space is O(n) for each thread and
/// 20 bytes a pair. More than 100 million pairs are refused.
///
/// ```
/// let cycle = graphsieve_graph::generate::grid(&[5], true)?;
/// let known = graphsieve_exact::landmark::sample_distances(&cycle, 10, 0)?;
/// assert!(known.len() == 10 && known.iter().all(|known| known.distance <= 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn sample_distances(graph: &Graph, count: usize, seed: u64) -> Result<Vec<KnownDistance>> {
    require(count <= 100_000_000, "count", "expected at most 100 million pairs")?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let pairs = sample_pairs(&graph.components(), count, &mut random);
    let rows = Rows { offsets: graph.offsets(), targets: graph.targets() };
    let measure = |meeting: &mut Meeting, pair: (Node, Node)| {
        let distance = meeting.distance_under(rows, pair.into(), || UNREACHABLE);
        KnownDistance { pair, distance: distance.expect("the pair is connected") }
    };
    let pairs = pairs.into_par_iter().with_min_len(256);
    Ok(pairs.map_init(|| Meeting::new(graph.node_count()), measure).collect())
}

/// The error of some values that stand for distances. With no pairs, every figure is 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Distortion {
    /// The number of pairs.
    pub pairs: usize,
    /// The mean of |value − distance|.
    pub mean_error: f64,
    /// The mean of |value − distance| / distance.
    pub mean_relative_error: f64,
    /// The mean of (value − distance)².
    pub mean_squared_error: f64,
    /// The share of values within a factor 1 ± ε of the distance.
    pub within_epsilon: f64,
    /// The share of values that equal the distance.
    pub exact: f64,
    /// The share of values above the distance.
    pub above: f64,
}

impl Distortion {
    /// Compares one value with each known distance. The values may be bounds or estimates.
    pub fn measure(
        known: &[KnownDistance],
        values: impl IntoIterator<Item = f64>,
        epsilon: f64,
    ) -> Result<Self> {
        require(epsilon >= 0.0, "epsilon", "it must not be negative")?;
        let values: Vec<f64> = values.into_iter().collect();
        require(values.len() == known.len(), "values", "expected one for each pair")?;
        require(known.iter().all(|known| known.distance > 0), "pairs", "the nodes must differ")?;
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            let distances = known.iter().map(|known| f64::from(known.distance));
            let sum = distances.zip(&values).fold(0.0, |sum, (d, value)| sum + term(value - d, d));
            sum / known.len().max(1) as f64
        };
        Ok(Self {
            pairs: known.len(),
            mean_error: mean(&|error, _| error.abs()),
            mean_relative_error: mean(&|error, distance| error.abs() / distance),
            mean_squared_error: mean(&|error, _| error * error),
            within_epsilon: mean(&|error, distance| (error.abs() / distance <= epsilon).into()),
            exact: mean(&|error, _| (error == 0.0).into()),
            above: mean(&|error, _| (error > 0.0).into()),
        })
    }
}

/// The error of an index's two bounds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DistortionReport {
    /// The lower bound's.
    pub lower: Distortion,
    /// The upper bound's.
    pub upper: Distortion,
}

impl LandmarkIndex {
    /// Measures both bounds against known distances, in O(D) time for each.
    ///
    /// ```
    /// # use graphsieve_exact::landmark::{IndexBuilder, sample_distances};
    /// let graph = graphsieve_graph::generate::barabasi_albert(1000, 3, 1)?;
    /// let index = IndexBuilder::new(&graph).dimension(64).build()?;
    /// let report = index.distortion(&sample_distances(&graph, 500, 1)?, 0.1)?;
    /// assert!(report.upper.mean_relative_error < 0.05 && report.lower.above == 0.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn distortion(&self, known: &[KnownDistance], epsilon: f64) -> Result<DistortionReport> {
        let pairs: Vec<_> = known.iter().map(|known| known.pair).collect();
        let bounds: Option<Vec<_>> = self.bounds_of(&pairs)?.into_iter().collect();
        let bounds =
            bounds.ok_or_else(|| LandmarkError::OtherGraph("a pair is not connected".into()))?;
        Ok(DistortionReport {
            lower: Distortion::measure(known, bounds.iter().map(|b| b.lower.into()), epsilon)?,
            upper: Distortion::measure(known, bounds.iter().map(|b| b.upper.into()), epsilon)?,
        })
    }
}
