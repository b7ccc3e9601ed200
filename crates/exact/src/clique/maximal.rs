//! The Bron–Kerbosch algorithm with Tomita's pivot, in a degeneracy order.

use std::ops::{Bound, ControlFlow, Range, RangeBounds};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use graphsieve_graph::scan::{Columns, Oriented, read_ahead};
use graphsieve_graph::{Graph, Node, Status};
use rayon::prelude::*;

use super::neighborhoods::{Peeled, fill_matrix};
use crate::bits::{BitMatrix, Bits, members, with_width};
use crate::monitor::{Controls, Monitor, control_setters};
use crate::simd::Simd;
use crate::stream::{Batch, Callback, Stream, collect_sorted, lock};
use crate::{Count, Stats};

const CHECK_IN_WORK: usize = 1 << 14;

/// Enumerates the cliques that no node extends, each exactly once.
///
/// With degeneracy d it takes O(d · n · 3^(d/3)) time and O(n + m) space, and uses the current
/// rayon pool. The order of a stream may vary. For the largest cliques alone,
/// [`CliqueSearch`](super::CliqueSearch) is far quicker.
///
/// ```
/// # use graphsieve_exact::clique::MaximalCliques;
/// let graph = graphsieve_graph::Graph::from_edges(5, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// assert_eq!(MaximalCliques::new(&graph).count().histogram, [0, 1, 1, 1]);
/// assert_eq!(MaximalCliques::new(&graph).sizes(2..).all().0, [vec![0, 1, 2], vec![2, 3]]);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct MaximalCliques<'a> {
    graph: &'a Graph,
    min_size: usize,
    max_size: usize,
    limit: Option<u64>,
    controls: Controls<'a>,
}

/// How an enumeration of maximal cliques ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MaximalSummary {
    /// How many cliques were listed or counted.
    pub count: Count,
    /// How many of those have each size, up to the largest.
    pub histogram: Vec<u64>,
    /// Whether the enumeration is complete, and if not, why.
    pub status: Status,
    /// The effort.
    pub stats: Stats,
}

impl<'a> MaximalCliques<'a> {
    /// An enumeration of all maximal cliques of `graph`.
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            min_size: 1,
            max_size: usize::MAX,
            limit: None,
            controls: Controls::default(),
        }
    }

    control_setters!('a);

    /// Keeps only the maximal cliques whose size is in `range`, and skips the work for the others.
    pub fn sizes(mut self, range: impl RangeBounds<usize>) -> Self {
        self.min_size = match range.start_bound() {
            Bound::Included(&size) => size.max(1),
            Bound::Excluded(&size) => size.saturating_add(1),
            Bound::Unbounded => 1,
        };
        self.max_size = match range.end_bound() {
            Bound::Included(&size) => size,
            Bound::Excluded(&size) => size.saturating_sub(1),
            Bound::Unbounded => usize::MAX,
        };
        self
    }

    /// Lists or counts at most `limit` cliques. If there are more, the status is
    /// [`Status::Truncated`].
    pub fn limit(mut self, limit: impl Into<Option<u64>>) -> Self {
        self.limit = limit.into();
        self
    }

    /// Calls `visit` once with each clique, sorted, until it breaks. Nothing is stored.
    ///
    /// Calls never overlap, but may come from any thread of the pool.
    pub fn for_each(
        &self,
        mut visit: impl FnMut(&[Node]) -> ControlFlow<()> + Send,
    ) -> MaximalSummary {
        // Counted here, the histogram holds exactly what the caller saw.
        let mut histogram = Vec::new();
        let summary = self.run(Some(&mut |nodes| {
            tally(&mut histogram, nodes.len(), 1);
            visit(nodes)
        }));
        MaximalSummary { histogram, ..summary }
    }

    /// Every clique, in sorted order, and whether that list is complete.
    pub fn all(&self) -> (Vec<Vec<Node>>, MaximalSummary) {
        collect_sorted(|callback| self.for_each(callback))
    }

    /// Counts the cliques, in all and by size, without storing them.
    pub fn count(&self) -> MaximalSummary {
        match self.limit {
            Some(_) => self.for_each(|_| ControlFlow::Continue(())),
            None => self.run(None),
        }
    }

    fn run(&self, callback: Option<Callback>) -> MaximalSummary {
        let monitor = self.controls.start();
        let stream = Stream::new(callback, self.limit);
        let histogram = self.search(&stream, &monitor).unwrap_or_else(|| {
            monitor.must_stop();
            Vec::new()
        });
        let (status, stats) = (monitor.status(), monitor.stats());
        MaximalSummary { count: Count::new(stream.found(), status), histogram, status, stats }
    }

    fn search(&self, stream: &Stream, monitor: &Monitor) -> Option<Vec<u64>> {
        // A clique of k nodes lies in the (k − 1)-core, and so does any node that extends it.
        let min_core = self.min_size - 1;
        let peeled = Peeled::new(self.graph, min_core, monitor)?;
        let ranks = peeled.ranks();
        let neighborhoods = peeled.orient(&ranks, min_core, monitor)?;
        let shared = Shared {
            sizes: (self.min_size, self.max_size),
            by_rank: peeled.core(min_core).iter().rev().copied().collect(),
            peeled,
            ranks,
            neighborhoods,
            next_root: AtomicUsize::new(0),
            histogram: Mutex::new(Vec::new()),
            stream,
            monitor,
        };
        let is_tiny = shared.peeled.edge_count() <= 512;
        if is_tiny || rayon::current_num_threads() == 1 {
            Walker::default().work(&shared);
        } else {
            let threads = 0..rayon::current_num_threads();
            threads.into_par_iter().for_each(|_| Walker::default().work(&shared));
        }
        Some(std::mem::take(&mut *lock(&shared.histogram)))
    }
}

fn tally(histogram: &mut Vec<u64>, size: usize, count: u64) {
    if histogram.len() <= size {
        histogram.resize(size + 1, 0);
    }
    histogram[size] += count;
}

struct Shared<'a, 'c> {
    sizes: (usize, usize),
    peeled: Peeled<'a>,
    ranks: Vec<u32>,
    /// The node of `peeled` at each rank.
    by_rank: Vec<Node>,
    neighborhoods: Oriented,
    next_root: AtomicUsize,
    histogram: Mutex<Vec<u64>>,
    stream: &'a Stream<'c>,
    monitor: &'a Monitor<'a>,
}

impl Shared<'_, '_> {
    /// The next roots. The first ones are the hardest, and the rest are worth reading ahead for.
    fn claim_roots(&self) -> Option<Range<usize>> {
        let count = self.neighborhoods.rank_count();
        let end = |first: usize| count.min(first + (first / 256).clamp(1, 256));
        let advance = |first| (first < count).then(|| end(first));
        let first = self.next_root.fetch_update(Relaxed, Relaxed, advance).ok()?;
        Some(first..end(first))
    }
}

/// One level of the recursion, kept on the heap so that a large clique cannot overflow the stack.
struct Level<S> {
    candidates: S,
    branches: S,
    /// Where this level's excluded nodes start in [`Walker::excluded`]; they end where the next
    /// level's start.
    excluded_from: usize,
}

#[derive(Default)]
struct Walker {
    columns: Columns,
    /// The outer neighbours of the roots in hand, one root after another.
    outer: Vec<u32>,
    /// Adjacency among the root's inner neighbours.
    matrix: BitMatrix,
    /// The rows of `matrix`, then one over the same columns for each outer neighbour.
    rows: Vec<u64>,
    /// Rows of nodes that extend the current clique, but whose cliques are listed elsewhere.
    excluded: Vec<u32>,
    clique: Vec<Node>,
    batch: Batch,
    histogram: Vec<u64>,
    work: usize,
    branches: u64,
    stopped: bool,
}

impl Walker {
    fn work(mut self, shared: &Shared) {
        let mut ends = Vec::new();
        self.check_in(shared);
        while !self.stopped
            && let Some(roots) = shared.claim_roots()
        {
            self.gather_outer(shared, roots.clone(), &mut ends);
            for (root, ends) in roots.zip(ends.windows(2)) {
                let inner_count = shared.neighborhoods.inner(root).len();
                if inner_count + 1 >= shared.sizes.0 && !self.stopped {
                    with_width!(crate::bits::stride_for(inner_count), S => shared.monitor.simd.run(
                        #[inline(always)]
                        |simd| {
                            self.load(simd, &shared.neighborhoods, root, ends[0]..ends[1]);
                            self.walk::<S>(shared, root)
                        }
                    ));
                }
            }
        }
        self.flush(shared);
    }

    /// Fills [`Self::outer`], and `ends` with the places where each root's part starts and ends.
    fn gather_outer(&mut self, shared: &Shared, roots: Range<usize>, ends: &mut Vec<usize>) {
        let (count, graph) = (shared.neighborhoods.rank_count(), &*shared.peeled);
        let mut end = 0;
        ends.clear();
        ends.push(end);
        for root in roots {
            read_ahead(graph, &shared.by_rank[root..]);
            let neighbors = graph.neighbors(shared.by_rank[root]);
            self.outer.resize(self.outer.len().max(end + neighbors.len()), 0);
            for &neighbor in neighbors {
                let rank = shared.ranks[neighbor as usize];
                self.outer[end] = rank;
                end += usize::from((rank as usize).wrapping_sub(root) < count - root);
            }
            ends.push(end);
        }
        self.outer.truncate(end);
        self.work += end;
    }

    #[inline(always)]
    fn load(&mut self, simd: Simd, oriented: &Oriented, root: usize, outer: Range<usize>) {
        oriented.read_beyond(root);
        fill_matrix(simd, oriented, oriented.inner(root), &mut self.columns, &mut self.matrix);
        let (stride, mut count) = (self.matrix.stride(), self.matrix.len());
        self.rows.clear();
        self.rows.extend_from_slice(self.matrix.words());
        self.rows.resize((count + outer.len()) * stride, 0);
        self.work += self.rows.len() * 4;
        for at in outer {
            oriented.read_ahead(&self.outer[at..]);
            let row = &mut self.rows[count * stride..][..stride];
            self.columns.write(oriented.inner(self.outer[at] as usize), row);
            // A node that is joined to no candidate extends only the root, and only if it is alone.
            count += usize::from(self.matrix.len() == 0 || row.iter().any(|&word| word != 0));
        }
        self.excluded.clear();
        self.excluded.extend(self.matrix.len() as u32..count as u32);
    }

    #[inline(always)]
    fn walk<S: Bits>(&mut self, shared: &Shared, root: usize) {
        self.clique.clear();
        self.clique.push(shared.neighborhoods.ids[root]);
        let mut levels: Vec<Level<S>> = Vec::new();
        let (mut candidates, mut excluded_from) = (S::full(self.matrix.len()), 0);
        loop {
            self.branches += 1;
            let branches = self.branches_of(shared, &candidates, excluded_from);
            levels.push(Level { candidates, branches, excluded_from });
            if self.work >= CHECK_IN_WORK {
                self.check_in(shared);
            }
            let (level, node) = loop {
                let Some(level) = levels.last_mut().filter(|_| !self.stopped) else { return };
                if let Some(node) = level.branches.pop_lowest() {
                    break (level, node);
                }
                self.excluded.truncate(level.excluded_from);
                self.clique.pop();
                levels.pop();
            };
            level.candidates.toggle(node);
            candidates = level.candidates.and(level.candidates.row_in(&self.rows, node));
            self.clique.push(shared.neighborhoods.ids[self.columns.nodes()[node] as usize]);

            // The node is excluded for its later siblings; its own level keeps its neighbours.
            self.excluded.push(node as u32);
            excluded_from = self.excluded.len();
            self.excluded.extend_from_within(level.excluded_from..);
            let mut end = excluded_from;
            for at in excluded_from..self.excluded.len() {
                let row = self.excluded[at];
                self.excluded[end] = row;
                let word = self.rows[row as usize * candidates.width() + node / 64];
                end += (word >> (node % 64) & 1) as usize;
            }
            self.excluded.truncate(end);
        }
    }

    /// Reports the clique if it is maximal, and gives the candidates outside the pivot's row.
    #[inline(always)]
    fn branches_of<S: Bits>(&mut self, shared: &Shared, candidates: &S, excluded_from: usize) -> S {
        let (size, count) = (self.clique.len(), candidates.count());
        let excluded = &self.excluded[excluded_from..];
        self.work += 4 + (count + excluded.len()) * candidates.width();
        if size + count < shared.sizes.0 || size + count.min(1) > shared.sizes.1 {
            return candidates.cleared();
        }
        if count == 0 {
            if excluded.is_empty() && shared.stream.wants_sets {
                self.batch.push(self.clique.iter().copied());
                self.work += size;
            } else if excluded.is_empty() {
                self.batch.counted += 1;
                tally(&mut self.histogram, size, 1);
            }
            return candidates.cleared();
        }
        let mut pivot = 0;
        for &row in excluded {
            let covered = candidates.count_shared(candidates.row_in(&self.rows, row as usize));
            pivot = pivot.max((covered as u64) << 32 | u64::from(row));
        }
        // An excluded node that covers all candidates, or a candidate that covers the rest, is best.
        for row in members(candidates.as_ref()) {
            if (pivot >> 32) as usize + 1 >= count && pivot != 0 {
                break;
            }
            let covered = candidates.count_shared(candidates.row_in(&self.rows, row));
            pivot = pivot.max((covered as u64) << 32 | row as u64);
        }
        candidates.minus(candidates.row_in(&self.rows, pivot as u32 as usize))
    }

    #[cold]
    fn check_in(&mut self, shared: &Shared) {
        self.flush(shared);
        self.work = 0;
        self.stopped = shared.monitor.must_stop();
        let upper_bound = shared.peeled.degeneracy.max_core() + 1;
        let largest = || lock(&shared.histogram).len().saturating_sub(1);
        shared.monitor.report(|| (largest() as f64, upper_bound as f64, shared.stream.found()));
    }

    fn flush(&mut self, shared: &Shared) {
        shared.monitor.add_branches(std::mem::take(&mut self.branches));
        shared.stream.deliver(&mut self.batch, shared.monitor);
        let mut histogram = lock(&shared.histogram);
        for (size, count) in self.histogram.drain(..).enumerate() {
            tally(&mut histogram, size, count);
        }
    }
}
