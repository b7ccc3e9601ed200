//! A sparse graph cut into one small neighbourhood a node; see [`Oriented`] for the ranks.

use std::ops::Deref;

use graphsieve_graph::scan::{Columns, Oriented, ranks};
use graphsieve_graph::{Degeneracy, Graph, Mapped, Node};

use crate::bits::BitMatrix;
use crate::monitor::Monitor;
use crate::simd::Simd;

/// The nodes of at least some degree, peeled.
pub(crate) struct Peeled<'g> {
    whole: &'g Graph,
    part: Option<Mapped<Node>>,
    pub degeneracy: Degeneracy,
}

impl<'g> Peeled<'g> {
    /// Peels what is left after dropping nodes under `min_degree`, if dropping them pays.
    pub fn new(whole: &'g Graph, min_degree: usize, monitor: &Monitor) -> Option<Self> {
        let kept: Vec<Node> = whole.nodes().filter(|&v| whole.degree(v) >= min_degree).collect();
        let kept_arcs: usize = kept.iter().map(|&v| whole.degree(v)).sum();
        let pays = kept_arcs * 8 < whole.targets().len() * 7;
        let part = if pays { Some(whole.induced_within(kept, &monitor.budget)?) } else { None };
        let degeneracy = part.as_deref().unwrap_or(whole).degeneracy_within(&monitor.budget)?;
        Some(Self { whole, part, degeneracy })
    }

    pub fn input_id(&self, node: Node) -> Node {
        self.part.as_ref().map_or(node, |part| part.id(node))
    }

    /// The end of the degeneracy order that is the `min_core`-core.
    pub fn core(&self, min_core: usize) -> &[Node] {
        let Degeneracy { order, core_numbers } = &self.degeneracy;
        &order[order.partition_point(|&node| (core_numbers[node as usize] as usize) < min_core)..]
    }

    /// One node for each core number from the highest down to `min_core`. The innermost core can
    /// be dense without holding a large clique.
    pub fn shell_members(&self, min_core: usize) -> impl Iterator<Item = Node> {
        let cores = (min_core..=self.degeneracy.max_core()).rev();
        cores.filter_map(|core| {
            let first = *self.core(core).first()?;
            (self.degeneracy.core_numbers[first as usize] as usize == core).then_some(first)
        })
    }

    /// The rank of every node.
    pub fn ranks(&self) -> Vec<u32> {
        ranks(self.node_count(), &self.degeneracy.order)
    }

    /// The inner neighbourhoods within the `min_core`-core, with the input graph's ids.
    pub fn orient(&self, ranks: &[u32], min_core: usize, monitor: &Monitor) -> Option<Oriented> {
        let mut oriented = Oriented::new(self, self.core(min_core), ranks, &monitor.budget)?;
        oriented.ids.iter_mut().for_each(|node| *node = self.input_id(*node));
        Some(oriented)
    }
}

impl Deref for Peeled<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        self.part.as_deref().unwrap_or(self.whole)
    }
}

/// A greedy colouring in rank order.
pub(crate) fn color_by_rank(oriented: &Oriented, monitor: &Monitor) -> Option<Vec<u32>> {
    let mut colors = vec![0; oriented.rank_count()];
    let mut seen_at = vec![usize::MAX; oriented.rank_count() + 1];
    for rank in 0..oriented.rank_count() {
        if rank % 1024 == 1023 && monitor.must_stop() {
            return None;
        }
        for &other in oriented.inner(rank) {
            seen_at[colors[other as usize] as usize] = rank;
        }
        colors[rank] = seen_at.iter().take_while(|&&seen| seen == rank).count() as u32;
    }
    Some(colors)
}

/// Makes the sorted `ranks` the columns, and `matrix` their adjacency matrix.
#[inline(always)]
pub(crate) fn fill_matrix(
    simd: Simd,
    oriented: &Oriented,
    ranks: &[u32],
    columns: &mut Columns,
    matrix: &mut BitMatrix,
) {
    columns.choose(oriented.rank_count(), |chosen| {
        chosen.extend(ranks);
        chosen.sort_unstable();
    });
    matrix.reset(ranks.len());
    for row in 1..ranks.len() {
        let inner = oriented.inner(columns.nodes()[row] as usize);
        columns.write(inner, &mut matrix.row_mut(row)[..row.div_ceil(64)]);
    }
    matrix.mirror(simd);
}
