//! Which nodes become landmarks.

use std::cmp::Reverse;

use graphsieve_graph::Node;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Result;
use super::bfs::{Context, Seed};
use super::centrality::{betweenness_within, closeness_within, pagerank_within};
use super::error::require;

/// How landmarks are chosen. Every choice gives valid bounds.
///
/// Single landmarks are the best nodes of each component, with ties going to the higher degree.
/// Sets are drawn in proportion to the score, from the best nodes.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Selection {
    /// For single landmarks, a greedy choice of hubs that favours those whose neighbours have few
    /// other ways out. For sets, uniform.
    #[default]
    Auto,
    /// Uniformly at random.
    Uniform,
    /// By degree.
    Degree,
    /// By [`pagerank`](super::pagerank).
    PageRank,
    /// By [`sampled_closeness`](super::sampled_closeness), from 256 nodes.
    Closeness,
    /// By [`sampled_betweenness`](super::sampled_betweenness), from 64 nodes.
    Betweenness,
    /// By your own scores, one for each node. They must be finite and not negative.
    Scores(Vec<f64>),
    /// These nodes first, in this order, and then the others by degree.
    Ranking(Vec<Node>),
}

/// The nodes of each component, best first.
pub(super) struct Ranking {
    nodes: Vec<Node>,
    ends: Vec<usize>,
    /// `None` if all nodes are equally good.
    pub scores: Option<Vec<f64>>,
}

impl Selection {
    pub(super) fn scores(&self, context: &Context<'_>, seed: u64) -> Result<Option<Vec<f64>>> {
        let (graph, budget) = (context.graph, &context.budget);
        Ok(Some(match self {
            Self::Auto | Self::Uniform => return Ok(None),
            Self::Degree => graph.nodes().map(|v| graph.degree(v) as f64).collect(),
            Self::PageRank => pagerank_within(graph, budget)?,
            Self::Closeness => closeness_within(graph, 256, seed, budget)?,
            Self::Betweenness => betweenness_within(graph, 64, seed, budget)?,
            Self::Scores(scores) => {
                require(
                    scores.len() == graph.node_count(),
                    "scores",
                    "expected one for each node",
                )?;
                let valid = scores.iter().all(|score| score.is_finite() && *score >= 0.0);
                require(valid, "scores", "each must be finite and not negative")?;
                scores.iter().map(|score| score.abs()).collect()
            }
            Self::Ranking(nodes) => {
                graph.check_nodes(nodes)?;
                let mut scores = vec![0.0; graph.node_count()];
                nodes.iter().rev().zip(1u32..).for_each(|(&v, r)| scores[v as usize] = r.into());
                scores
            }
        }))
    }
}

impl Ranking {
    /// Orders the first `wanted` nodes of each component, by scores that are not negative.
    pub fn new(context: &Context<'_>, scores: Option<Vec<f64>>, wanted: usize, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut nodes, mut ends, mut keyed) = (Vec::new(), Vec::new(), Vec::new());
        for members in context.components.iter() {
            keyed.clear();
            keyed.extend(members.iter().map(|&v| match &scores {
                Some(scores) => {
                    (Reverse((scores[v as usize].to_bits(), context.graph.degree(v))), v)
                }
                None => (Reverse((random.random(), 0)), v),
            }));
            if wanted < keyed.len() {
                keyed.select_nth_unstable(wanted);
                keyed.truncate(wanted);
            }
            keyed.sort_unstable();
            nodes.extend(keyed.iter().map(|&(_, node)| node));
            ends.push(nodes.len());
        }
        Self { nodes, ends, scores }
    }

    pub fn components(&self) -> impl Iterator<Item = &[Node]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.nodes[start..end])
    }

    /// Gives column j to each component's j-th node, and any spare columns to its first.
    pub fn seeds(&self, dimension: usize, columns: usize) -> Vec<Seed> {
        let mut seeds = Vec::new();
        for members in self.components() {
            let used = members.len().min(dimension);
            seeds.extend((0..used).map(|at| Seed { node: members[at], columns: at..at + 1 }));
            if used < columns {
                seeds.push(Seed { node: members[0], columns: used..columns });
            }
        }
        seeds
    }
}
