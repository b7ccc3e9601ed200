//! The index and its queries.

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Graph, GraphError, Labels, Node};
use ndarray::Array2;
use rayon::prelude::*;

use super::bounds::{Bounds, compare};
use super::sets::NearestLandmarks;
use super::table::Table;
use super::{IndexBuilder, LandmarkError, Result};
use crate::simd::Simd;

/// Pairs in one parallel task.
pub(super) const TASK_PAIRS: usize = 1 << 12;

/// Every node's distances to some landmarks, which bound the distance between any two nodes.
///
/// A query takes O(D) time for D coordinates, and needs no graph. It gives `None` exactly when no
/// path joins the nodes. The [module](super) has an example, and [`IndexBuilder`] the settings.
#[derive(Debug)]
pub struct LandmarkIndex {
    pub(super) table: Table,
    /// Present if the columns are sets of landmarks.
    pub(super) nearest: Option<NearestLandmarks>,
    /// The table's other columns repeat the first.
    pub(super) dimension: usize,
    pub(super) labels: Labels,
    pub(super) fingerprint: u64,
    pub(super) edge_count: u64,
    pub(super) simd: Simd,
}

impl LandmarkIndex {
    /// Builds the default index, of at most 1 KB a node and 2 GB in all.
    pub fn new(graph: &Graph) -> Result<Self> {
        IndexBuilder::new(graph).build()
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.table.places.len()
    }

    /// The number of coordinates of each node.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The memory that the index takes, apart from its labels.
    pub fn bytes(&self) -> u64 {
        let nearest = self.nearest.as_ref().map_or(0, |nearest| size_of_val(&*nearest.words));
        (self.table.cells.len() + size_of_val(&*self.table.places) + nearest) as u64
    }

    /// The nodes' labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The node with this label.
    pub fn node(&self, label: &str) -> Result<Node> {
        self.labels.node(label).ok_or_else(|| LandmarkError::UnknownLabel(label.to_owned()))
    }

    /// Both bounds on the distance, or `None` if there is no path.
    #[inline]
    pub fn bounds(&self, u: Node, v: Node) -> Result<Option<Bounds>> {
        self.query_one::<true, true>(u, v)
    }

    /// Only the lower bound.
    #[inline]
    pub fn lower_bound(&self, u: Node, v: Node) -> Result<Option<u32>> {
        Ok(self.query_one::<true, false>(u, v)?.map(|bounds| bounds.lower))
    }

    /// Only the upper bound.
    #[inline]
    pub fn upper_bound(&self, u: Node, v: Node) -> Result<Option<u32>> {
        Ok(self.query_one::<false, true>(u, v)?.map(|bounds| bounds.upper))
    }

    /// [`bounds`](Self::bounds) for many pairs, in parallel and reading ahead.
    pub fn bounds_of(&self, pairs: &[(Node, Node)]) -> Result<Vec<Option<Bounds>>> {
        self.check_pairs(pairs)?;
        let mut answers = vec![None; pairs.len()];
        let tasks = answers.par_chunks_mut(TASK_PAIRS).zip(pairs.par_chunks(TASK_PAIRS));
        tasks.for_each(|(answers, pairs)| {
            for (at, &(u, v)) in pairs.iter().enumerate() {
                self.read_ahead(pairs.get(at + 3));
                answers[at] =
                    self.connects(u, v).then(|| self.connected_bounds::<true, true>(u, v));
            }
        });
        Ok(answers)
    }

    /// The landmarks of one coordinate: a single one, or a set, in each component. O(n).
    ///
    /// Like slice indexing, it panics unless `coordinate` is below the dimension.
    pub fn landmarks(&self, coordinate: usize) -> Vec<Node> {
        assert!(coordinate < self.dimension, "there are {} coordinates", self.dimension);
        (0..self.node_count() as Node).filter(|&v| self.table.get(v, coordinate) == 0).collect()
    }

    /// A row for each node, of its distance to the nearest landmark of each coordinate.
    /// All are finite. Only rows of one component can be compared.
    ///
    /// At 4 bytes a cell this is up to eight times the size of the index;
    /// [`save_embedding`](Self::save_embedding) needs room for only one row.
    pub fn embedding(&self) -> Array2<u32> {
        let mut embedding = Array2::zeros((self.node_count(), self.dimension));
        for (row, node) in embedding.rows_mut().into_iter().zip(0..) {
            self.table.read(node, row.into_slice().expect("a new array is in row order"));
        }
        embedding
    }

    #[inline]
    pub(super) fn check_pairs(&self, pairs: &[(Node, Node)]) -> Result<()> {
        let node_count = self.node_count();
        match pairs.iter().map(|&(u, v)| u.max(v)).find(|&node| node as usize >= node_count) {
            Some(node) => Err(GraphError::UnknownNode { node, node_count }.into()),
            None => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn read_ahead(&self, pair: Option<&(Node, Node)>) {
        let Some(&(u, v)) = pair else { return };
        for node in [u, v] {
            prefetch(&self.table.places, node as usize);
            let row = self.table.row(node);
            (0..row.len()).step_by(64).for_each(|at| prefetch(row, at));
        }
    }

    fn query_one<const LOWER: bool, const UPPER: bool>(
        &self,
        u: Node,
        v: Node,
    ) -> Result<Option<Bounds>> {
        self.check_pairs(&[(u, v)])?;
        Ok(self.connects(u, v).then(|| self.connected_bounds::<LOWER, UPPER>(u, v)))
    }

    #[inline(always)]
    pub(super) fn connects(&self, u: Node, v: Node) -> bool {
        self.table.places[u as usize].component == self.table.places[v as usize].component
    }

    /// The bounds that are asked for, of two nodes in one component.
    pub(super) fn connected_bounds<const LOWER: bool, const UPPER: bool>(
        &self,
        u: Node,
        v: Node,
    ) -> Bounds {
        self.simd.run(
            #[inline(always)]
            |_| self.compare::<LOWER, UPPER>(u, v),
        )
    }

    #[inline(always)]
    fn compare<const LOWER: bool, const UPPER: bool>(&self, u: Node, v: Node) -> Bounds {
        match &self.nearest {
            _ if u == v => Bounds { lower: 0, upper: 0 },
            None => compare::<LOWER, UPPER>(&self.table, u, v),
            Some(nearest) => Bounds {
                lower: compare::<LOWER, false>(&self.table, u, v).lower,
                upper: if UPPER { nearest.upper_bound(u, v) } else { u32::MAX },
            },
        }
    }
}
