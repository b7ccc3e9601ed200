//! One visit to every node's inner neighbours in a degeneracy order.
//!
//! Each clique, and so each triangle, lies among its outermost node (the root) and that node's inner
//! neighbours, which are few even for a hub. Threads combine their findings by sums and maxima of
//! integers, so the order of the visits does not matter.

use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::neighborhood::{Neighborhood, count, insert};
use crate::scan::words::contains;
use crate::scan::{Oriented, ranks};
use crate::{Budget, Degeneracy, Graph, Node};

/// A root is searched again if its first clique is at most this far below the best.
const RESTART_GAP: u32 = 2;
/// The words that the restarts of one root may read.
const RESTART_WORK: usize = 1 << 16;
const PARALLEL_EDGES: usize = 1 << 13;

/// How much a survey finds out. Each depth includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    Cores,
    Triangles,
    /// Local cores, and one greedy clique a root.
    Cliques,
    /// More greedy cliques where the first was promising, and their votes.
    Restarts,
}

/// Values by node. Those beyond the survey's depth mean nothing.
#[derive(Default)]
pub(super) struct Survey {
    pub cores: Vec<u32>,
    pub triangles: Vec<u64>,
    pub local_cores: Vec<u32>,
    pub clique_sizes: Vec<u32>,
    pub votes: Vec<u64>,
}

impl Survey {
    pub fn new(graph: &Graph, depth: Depth, budget: &Budget) -> Option<Self> {
        let Degeneracy { order, core_numbers: cores } = graph.degeneracy_within(budget)?;
        if depth == Depth::Cores {
            return Some(Self { cores, ..Self::default() });
        }
        let tally = Tally::new(graph, &order, budget)?;
        tally.each_root(budget, depth, tally.roots().as_slice(), None)?;
        if depth == Depth::Restarts {
            let best = tally.best();
            let is_promising = |&root: &Node| {
                let (size, bound) = &tally.first_results[root as usize];
                size.load(Relaxed) + RESTART_GAP >= best && bound.load(Relaxed) >= best
            };
            let roots: Vec<Node> = tally.roots().into_iter().filter(is_promising).collect();
            tally.each_root(budget, depth, &roots, Some(best))?;
        }
        let by_node = |rank: &Node| *rank as usize;
        let ranks = || tally.ranks.iter().map(by_node);
        Some(Self {
            cores,
            triangles: ranks().map(|rank| tally.triangles[rank].load(Relaxed)).collect(),
            local_cores: ranks().map(|rank| tally.local_cores[rank].load(Relaxed)).collect(),
            clique_sizes: ranks().map(|rank| tally.clique_sizes[rank].load(Relaxed)).collect(),
            votes: ranks().map(|rank| tally.votes[rank].load(Relaxed)).collect(),
        })
    }
}

/// The best first clique of the innermost roots, which hold about a sixteenth of the edges.
pub(super) fn innermost_clique(graph: &Graph, budget: &Budget) -> Option<(usize, Vec<u32>)> {
    let degeneracy = graph.degeneracy_within(budget)?;
    let mut edges_left = graph.edge_count() / 16 + degeneracy.max_core().pow(2) + 1;
    let Degeneracy { order, core_numbers } = degeneracy;
    let outer = order.iter().rposition(|&node| {
        edges_left = edges_left.saturating_sub(core_numbers[node as usize].max(1) as usize);
        edges_left == 0
    });
    let tally = Tally::new(graph, &order[outer.unwrap_or(0)..], budget)?;
    tally.each_root(budget, Depth::Cliques, &tally.roots(), None)?;
    Some((tally.best() as usize, core_numbers))
}

/// The oriented graph and the findings, by rank.
struct Tally {
    ranks: Vec<Node>,
    oriented: Oriented,
    /// Whether several threads visit the roots.
    is_shared: bool,
    triangles: Vec<AtomicU64>,
    local_cores: Vec<AtomicU32>,
    clique_sizes: Vec<AtomicU32>,
    votes: Vec<AtomicU64>,
    /// The size of each root's first clique, and the most that its neighbourhood allows.
    first_results: Vec<(AtomicU32, AtomicU32)>,
}

impl Tally {
    /// `order` is the end of a degeneracy order, or all of it.
    fn new(graph: &Graph, order: &[Node], budget: &Budget) -> Option<Self> {
        fn zeros<T: Default>(len: usize) -> Vec<T> {
            std::iter::repeat_with(T::default).take(len).collect()
        }
        let ranks = ranks(graph.node_count(), order);
        let oriented = Oriented::new(graph, order, &ranks, budget)?;
        let is_large = oriented.edges_below(order.len()) >= PARALLEL_EDGES;
        Some(Self {
            oriented,
            is_shared: is_large && rayon::current_num_threads() > 1,
            ranks,
            triangles: zeros(order.len()),
            local_cores: zeros(order.len()),
            clique_sizes: zeros(order.len()),
            votes: zeros(order.len()),
            first_results: zeros(order.len()),
        })
    }

    fn roots(&self) -> Vec<Node> {
        (0..self.triangles.len() as Node).collect()
    }

    fn best(&self) -> u32 {
        self.clique_sizes.iter().map(|size| size.load(Relaxed)).max().unwrap_or(0)
    }

    /// Visits `roots` for the first time, or again once the `best` first clique is known.
    fn each_root(
        &self,
        budget: &Budget,
        depth: Depth,
        roots: &[Node],
        best: Option<u32>,
    ) -> Option<()> {
        const ROOTS_AT_ONCE: usize = 16;
        let (next, arch) = (AtomicUsize::new(0), Arch::new());
        let work = |_| {
            let mut space = Neighborhood::default();
            while let Some(roots) = roots.chunks(ROOTS_AT_ONCE).nth(next.fetch_add(1, Relaxed)) {
                if budget.exhausted().is_some() {
                    return None;
                }
                arch.dispatch(Visits { tally: self, roots, space: &mut space, depth, best });
            }
            Some(())
        };
        match self.is_shared {
            false => work(0),
            true => (0..rayon::current_num_threads()).into_par_iter().try_for_each(work),
        }
    }

    /// A locked addition costs as much as the rest of a small visit, so one thread does without.
    #[inline(always)]
    fn add(&self, cell: &AtomicU64, amount: u64) {
        if amount > 0 && self.is_shared {
            cell.fetch_add(amount, Relaxed);
        } else if amount > 0 {
            cell.store(cell.load(Relaxed) + amount, Relaxed);
        }
    }

    #[inline(always)]
    fn visit(&self, root: Node, space: &mut Neighborhood, depth: Depth) {
        let nodes = self.oriented.inner(root as usize);
        let mut ends = 0;
        for (place, &node) in nodes.iter().enumerate() {
            let degree = u64::from(space.degree(place));
            ends += degree;
            self.add(&self.triangles[node as usize], degree);
        }
        self.add(&self.triangles[root as usize], ends / 2);
        if depth < Depth::Cliques {
            return;
        }
        space.peel();
        // The root is joined to all, so it adds one to every core number.
        let mut root_core = 0;
        for (&node, &core) in nodes.iter().zip(&space.cores) {
            raise(&self.local_cores[node as usize], core + 1);
            root_core = root_core.max(core + 1);
        }
        raise(&self.local_cores[root as usize], root_core);
        let (size, bound) = &self.first_results[root as usize];
        size.store(self.credit(root, space, None), Relaxed);
        bound.store(root_core + 1, Relaxed);
    }

    /// Grows a clique from each node that could lie in one of `best` nodes and is in no good one yet.
    #[inline(always)]
    fn restart(&self, root: Node, space: &mut Neighborhood, best: u32) {
        space.peel();
        let mut root_best = self.credit(root, space, Some(best));
        let (mut covered, mut allowed) = (space.clique.clone(), vec![0; space.clique.len()]);
        let mut starts = Vec::new();
        for (place, &core) in space.cores.iter().enumerate().filter(|(_, core)| **core + 2 >= best)
        {
            insert(&mut allowed, place);
            starts.push((core, space.degree(place), place));
        }
        starts.sort_unstable();
        let mut work_left = RESTART_WORK;
        while let Some((_, _, start)) = starts.pop().filter(|_| work_left > 0) {
            if contains(&covered, start) && root_best >= best {
                continue;
            }
            if space.grow(start, &allowed, best.saturating_sub(2), &mut work_left) {
                let size = self.credit(root, space, Some(best));
                if size > root_best {
                    root_best = size;
                    covered.fill(0);
                }
                if size == root_best {
                    covered.iter_mut().zip(&space.clique).for_each(|(old, new)| *old |= new);
                }
            }
        }
    }

    /// Records the latest clique with its root, and returns its size. Any other node of the
    /// neighbourhood makes a clique with the root and with the members that it is joined to.
    #[inline(always)]
    fn credit(&self, root: Node, space: &Neighborhood, best: Option<u32>) -> u32 {
        let record = |node: Node, size: u32| {
            raise(&self.clique_sizes[node as usize], size);
            if let Some(excess) = best.and_then(|best| (size + RESTART_GAP).checked_sub(best)) {
                self.add(&self.votes[node as usize], 1 << (2 * excess.min(10)));
            }
        };
        for (place, &node) in self.oriented.inner(root as usize).iter().enumerate() {
            record(node, space.joined_to_clique(place) + 2);
        }
        let size = count(&space.clique) + 1;
        record(root, size);
        size
    }
}

/// Some visits, compiled for each instruction set. A closure would lose the target features.
struct Visits<'a> {
    tally: &'a Tally,
    roots: &'a [Node],
    space: &'a mut Neighborhood,
    depth: Depth,
    best: Option<u32>,
}

impl WithSimd for Visits<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { tally, roots, space, depth, best } = self;
        for &root in roots {
            tally.oriented.read_beyond(root as usize);
            if depth == Depth::Triangles && tally.oriented.inner(root as usize).len() < 2 {
                continue;
            }
            space.load(&tally.oriented, root as usize);
            match best {
                None => tally.visit(root, space, depth),
                Some(best) => tally.restart(root, space, best),
            }
        }
    }
}

#[inline(always)]
fn raise(cell: &AtomicU32, value: u32) {
    if cell.load(Relaxed) < value {
        cell.fetch_max(value, Relaxed);
    }
}
