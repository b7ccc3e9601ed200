//! The descending threshold.

use graphsieve_graph::Graph;
use graphsieve_nn::Result;

use crate::{Pruned, Scores};

const FIRST_THRESHOLD: f32 = 0.99;
/// The first step keeps at least this many nodes.
const FIRST_NODES: usize = 16;
/// The descent may stop only below this threshold, where the model itself rejects a node.
const DOUBTFUL: f32 = 0.5;

/// Solves ever larger pruned graphs until the answer settles, and returns the last of them.
///
/// The threshold starts at 0.99, and each step lowers it to keep about half as many again.
/// It stops once the nodes have doubled without changing the answer, and all that score ½ or more
/// are in. A node that scores 0 is never kept. `solve` gives whatever should settle, such as the
/// size and number of the largest cliques, or `None` to stop at once. Nothing is proven.
///
/// Besides the solver, it takes O(n log n + m) time and O(n + m) space.
///
/// ```
/// use graphsieve_exact::clique::MaximalCliques;
/// use graphsieve_gat::{Model, descend};
///
/// let (graph, _) = graphsieve_graph::generate::planted_clique(400, 0.1, 12, 1)?;
/// let scores = Model::shipped(&graphsieve_nn::candle::Device::Cpu)?.scores(&graph)?;
/// let largest = |graph: &_| MaximalCliques::new(graph).count().histogram.len() - 1;
/// let pruned = descend(&graph, &scores, |pruned| Some(largest(&pruned.graph)))?;
/// assert_eq!(largest(&pruned.graph), 12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn descend<Answer: PartialEq>(
    graph: &Graph,
    scores: &Scores,
    solve: impl FnMut(&Pruned) -> Option<Answer>,
) -> Result<Pruned> {
    scores.check(graph)?;
    Ok(run(graph, scores, solve))
}

/// The scores must be this graph's.
pub(crate) fn run<Answer: PartialEq>(
    graph: &Graph,
    scores: &Scores,
    mut solve: impl FnMut(&Pruned) -> Option<Answer>,
) -> Pruned {
    let mut falling: Vec<f32> = scores.values().iter().copied().filter(|&x| x > 0.0).collect();
    falling.sort_unstable_by(|a, b| b.total_cmp(a));
    let mut wanted = falling.partition_point(|&score| score >= FIRST_THRESHOLD).max(FIRST_NODES);
    let (mut last_answer, mut nodes_at_change) = (None, 0);
    loop {
        let threshold = falling.get(wanted - 1).or(falling.last()).map_or(1.0, |&score| score);
        let pruned = scores.cut(graph, threshold);
        let (answer, kept) = (solve(&pruned), pruned.graph.node_count());
        let Some(&next_score) = falling.get(kept).filter(|_| answer.is_some()) else {
            return pruned;
        };
        if answer != last_answer {
            (last_answer, nodes_at_change) = (answer, kept);
        } else if kept >= 2 * nodes_at_change && next_score < DOUBTFUL {
            return pruned;
        }
        wanted = kept + kept / 2;
        if kept < 2 * nodes_at_change {
            wanted = wanted.min(2 * nodes_at_change);
        }
    }
}
