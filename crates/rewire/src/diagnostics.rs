//! Figures that say whether to rewire.

use std::collections::BTreeMap;

use graphsieve_graph::Graph;

use crate::error::require;
use crate::{Result, Rewired, UNLABELLED};

/// How strongly a graph's edges follow the classes of its nodes.
///
/// Every figure leaves out the [`UNLABELLED`] nodes and their edges.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Homophily {
    /// The edges between two labelled nodes.
    pub labelled_edges: usize,
    /// The edges within a class.
    pub same_class_edges: usize,
    /// Their share of the labelled edges. NaN without any.
    pub edge: f64,
    /// The share that random edges would have: the sum of the classes' squared shares of the nodes.
    /// NaN if no node has a class.
    pub chance: f64,
    /// The share rescaled so that random edges with the same degrees give 0, and the most is 1.
    /// NaN unless edges touch two classes.
    pub adjusted: f64,
}

impl Homophily {
    /// Measures a graph with one class for each node, in O(n log c + m) time for c classes.
    ///
    /// ```
    /// let path = graphsieve_graph::generate::grid(&[5], false)?;
    /// let homophily = graphsieve_rewire::Homophily::new(&path, &[0, 0, 0, 1, 1])?;
    /// assert_eq!(homophily.edge, 0.75);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(graph: &Graph, classes: &[u32]) -> Result<Self> {
        require(classes.len() == graph.node_count(), "classes", "expected one for each node")?;
        let mut totals = BTreeMap::<u32, [usize; 2]>::new();
        let mut same_class_ends = 0;
        for (node, &class) in graph.nodes().zip(classes).filter(|(_, class)| **class != UNLABELLED)
        {
            let [nodes, ends] = totals.entry(class).or_default();
            *nodes += 1;
            for &neighbor in graph.neighbors(node) {
                *ends += usize::from(classes[neighbor as usize] != UNLABELLED);
                same_class_ends += usize::from(classes[neighbor as usize] == class);
            }
        }
        let all = |kind: usize| totals.values().map(|total| total[kind]).sum::<usize>();
        let [chance, by_degree] = [0, 1].map(|kind| {
            let squares: f64 = totals.values().map(|total| (total[kind] as f64).powi(2)).sum();
            squares / (all(kind) as f64).powi(2)
        });
        let (labelled_edges, same_class_edges) = (all(1) / 2, same_class_ends / 2);
        let edge = same_class_edges as f64 / labelled_edges as f64;
        Ok(Self {
            labelled_edges,
            same_class_edges,
            edge,
            chance,
            adjusted: (edge - by_degree) / (1.0 - by_degree),
        })
    }
}

/// How dense and how connected a graph is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Connectivity {
    /// The number of edges.
    pub edges: usize,
    /// The mean degree, or 0 without nodes.
    pub mean_degree: f64,
    /// The number of components, isolated nodes included.
    pub components: usize,
}

impl Connectivity {
    /// Measures a graph in O(n + m) time and O(n) space.
    pub fn new(graph: &Graph) -> Self {
        let mean_degree = graph.targets().len() as f64 / graph.node_count().max(1) as f64;
        Self { edges: graph.edge_count(), mean_degree, components: graph.components().count() }
    }
}

/// What a rewiring did to homophily. Edges added just to connect the result are left out.
///
/// For a random pair of nodes let L mean the same class, E an original edge and R a rewired one.
/// By Bayes' rule, homophily cannot fall if P(R | L) ≥ P(E | L) and P(R) ≤ P(E). Cascades do not
/// ensure these premises, and homophily can rise without them. The [crate](crate) has an example.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The original graph's homophily.
    pub before: Homophily,
    /// The rewired graph's.
    pub after: Homophily,
    /// The first premise: no fewer edges lie within a class.
    pub recall_holds: bool,
    /// The second premise: there are no more edges between labelled nodes in all.
    pub sparsity_holds: bool,
}

impl Diagnosis {
    /// Compares a graph with its rewiring, given one class for each node, at the cost of
    /// [`Homophily::new`] on both.
    pub fn new(original: &Graph, rewired: &Rewired, classes: &[u32]) -> Result<Self> {
        let rewired = rewired.without_connectors();
        let (before, after) =
            (Homophily::new(original, classes)?, Homophily::new(rewired, classes)?);
        Ok(Self {
            before,
            after,
            recall_holds: after.same_class_edges >= before.same_class_edges,
            sparsity_holds: after.labelled_edges <= before.labelled_edges,
        })
    }
}
