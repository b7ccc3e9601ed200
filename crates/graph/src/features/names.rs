//! The features, and the names by which files and commands know them.

use std::fmt;
use std::str::FromStr;

/// One column of [`node_features`](super::node_features). All but the two χ² lie in [0, 1].
///
/// "Scaled" means divided by the largest value in the graph, or 0 if that is 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// The degree, scaled.
    Degree,
    /// The local [clustering coefficient](super::clustering_coefficients).
    Clustering,
    /// (o − e)²/e for the scaled degree o and its mean e over the neighbours, or 0 where e is 0.
    DegreeChiSquare,
    /// The same for the clustering coefficient.
    ClusteringChiSquare,
    /// The core number, scaled.
    Core,
    /// The [number of triangles](super::triangle_counts), scaled.
    Triangles,
    /// The [truss number](super::truss_numbers), scaled.
    Truss,
    /// The [core number within a neighbourhood](super::neighborhood_cores), scaled.
    NeighborhoodCore,
    /// The size of the node's [greedy clique](super::greedy_clique_sizes), scaled.
    GreedyClique,
    /// 1/(1 + g), where the node's greedy clique has g nodes fewer than the largest one.
    GreedyGap,
    /// The logarithm of the node's votes, scaled. Each greedy clique near the largest size votes
    /// for its nodes, with four times the weight for each further node.
    GreedyVotes,
    /// Rises with the neighbourhood core, and is above ½ where that allows a clique as large as the
    /// largest greedy one.
    CoreSlack,
}

impl Feature {
    /// Every feature.
    pub const ALL: [Self; 12] = [
        Self::Degree,
        Self::Clustering,
        Self::DegreeChiSquare,
        Self::ClusteringChiSquare,
        Self::Core,
        Self::Triangles,
        Self::Truss,
        Self::NeighborhoodCore,
        Self::GreedyClique,
        Self::GreedyGap,
        Self::GreedyVotes,
        Self::CoreSlack,
    ];

    /// The five of Carchiolo, Grassia, Malgeri and Mangioni.
    pub const PUBLISHED: [Self; 5] = [
        Self::Degree,
        Self::Clustering,
        Self::DegreeChiSquare,
        Self::ClusteringChiSquare,
        Self::Core,
    ];

    /// The name in model files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Degree => "degree",
            Self::Clustering => "clustering",
            Self::DegreeChiSquare => "degree-chi2",
            Self::ClusteringChiSquare => "clustering-chi2",
            Self::Core => "core",
            Self::Triangles => "triangles",
            Self::Truss => "truss",
            Self::NeighborhoodCore => "neighborhood-core",
            Self::GreedyClique => "greedy-clique",
            Self::GreedyGap => "greedy-gap",
            Self::GreedyVotes => "greedy-votes",
            Self::CoreSlack => "core-slack",
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A name that no [`Feature`] has.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no feature is called {:?}; there are {}", .0, Feature::ALL.map(Feature::name).join(", "))]
pub struct UnknownFeature(String);

impl FromStr for Feature {
    type Err = UnknownFeature;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = Self::ALL.into_iter().find(|feature| feature.name() == name);
        known.ok_or_else(|| UnknownFeature(name.into()))
    }
}
