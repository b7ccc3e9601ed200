//! Many small problems at once.

use std::ops::ControlFlow;

use graphsieve_graph::{Graph, Node};
use rayon::prelude::*;

use super::{SmallSolver, maximum_stable_set};

/// Solves a stream of graphs in parallel, and calls `visit` with each graph and a largest stable
/// set of it, in the stream's order, until it breaks.
///
/// Every set is proven. Only a bounded number of graphs is in memory at once.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use graphsieve_graph::Graph;
/// let rings = (3..8).map(|n| Graph::from_edges(n as usize, (0..n).map(|v| (v, (v + 1) % n))).unwrap());
/// let mut sizes = Vec::new();
/// graphsieve_exact::stable::for_each_stable_set(rings, |_, set| {
///     sizes.push(set.len());
///     ControlFlow::Continue(())
/// });
/// assert_eq!(sizes, [1, 2, 2, 3, 3]);
/// ```
pub fn for_each_stable_set(
    graphs: impl IntoIterator<Item = Graph>,
    mut visit: impl FnMut(&Graph, &[Node]) -> ControlFlow<()>,
) {
    const CHUNK_ENTRIES: usize = 1 << 15;
    let mut graphs = graphs.into_iter().fuse();
    let chunks = std::iter::from_fn(|| {
        let (mut chunk, mut entries) = (Vec::new(), 0);
        while entries < CHUNK_ENTRIES
            && let Some(graph) = graphs.next()
        {
            entries += graph.offsets().len() + graph.targets().len();
            chunk.push(graph);
        }
        (!chunk.is_empty()).then_some(chunk)
    });
    let solve = |solver: &mut SmallSolver, chunk: Vec<Graph>| {
        let sets = chunk
            .iter()
            .map(|graph| solver.solve(graph).unwrap_or_else(|| maximum_stable_set(graph)));
        (sets.collect::<Vec<_>>(), chunk)
    };
    _ = solve_in_order(chunks, solve, |(sets, chunk)| {
        chunk.iter().zip(sets).try_for_each(|(graph, set)| visit(graph, &set))
    });
}

/// Calls `solve` on each of `jobs` in the current rayon pool, and `visit` on the results in the
/// jobs' order, until it breaks.
///
/// A job should be a few milliseconds' work, such as a block of graph6 lines. Eight jobs for each
/// thread are in memory at once. `jobs` and `visit` run on the calling thread.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use graphsieve_exact::stable::solve_in_order;
/// let (path, triangle) = ([0b010, 0b101, 0b010], [0b110, 0b101, 0b011]);
/// let first_without_a_pair = solve_in_order(
///     [path, triangle],
///     |solver, rows| (rows, solver.solve_rows(&rows).map(u64::count_ones)),
///     |(rows, size)| if size < Some(2) { ControlFlow::Break(rows) } else { ControlFlow::Continue(()) },
/// );
/// assert_eq!(first_without_a_pair, ControlFlow::Break(triangle));
/// ```
pub fn solve_in_order<Job: Send, Output: Send, Break>(
    jobs: impl IntoIterator<Item = Job>,
    solve: impl Fn(&mut SmallSolver, Job) -> Output + Sync,
    mut visit: impl FnMut(Output) -> ControlFlow<Break>,
) -> ControlFlow<Break> {
    let mut jobs = jobs.into_iter().fuse().peekable();
    let Some(first) = jobs.next() else { return ControlFlow::Continue(()) };
    if jobs.peek().is_none() {
        return visit(solve(&mut SmallSolver::new(), first));
    }
    let mut jobs = std::iter::once(first).chain(jobs);
    let window = 8 * rayon::current_num_threads();
    let (mut waiting, mut solved): (Vec<Job>, Vec<Output>) =
        (jobs.by_ref().take(window).collect(), Vec::new());
    while !(waiting.is_empty() && solved.is_empty()) {
        let (running, finished) = (std::mem::take(&mut waiting), std::mem::take(&mut solved));
        // The pool solves one window while this thread reports the last and reads the next.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                solved = running
                    .into_par_iter()
                    .with_max_len(1)
                    .map_init(SmallSolver::new, &solve)
                    .collect()
            });
            finished.into_iter().try_for_each(&mut visit)?;
            waiting.extend(jobs.by_ref().take(window));
            ControlFlow::Continue(())
        })?;
    }
    ControlFlow::Continue(())
}
