//! Seeded graphs, and slow references that share nothing with the solvers.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::sync::LazyLock;

use graphsieve_exact::SimdLevel;
use graphsieve_graph::{Graph, Node};
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// A random graph whose input also has loops.
pub fn random_graph(n: usize, p: f64, seed: u64) -> Graph {
    let mut rng = rng(seed);
    let pairs = (0..n as Node).flat_map(|u| (0..=u).map(move |v| (u, v)));
    Graph::from_edges(n, pairs.filter(|_| rng.random_bool(p))).unwrap()
}

/// A sparse graph with hubs and overlapping dense groups, like a real network.
pub fn network(n: usize, seed: u64) -> Graph {
    let mut rng = rng(seed);
    let mut edges = Vec::new();
    for _ in 0..n / 6 {
        let size = rng.random_range(2..18);
        let group: Vec<Node> =
            (0..size).map(|_| (rng.random::<f64>().powi(2) * n as f64) as Node).collect();
        for (at, &u) in group.iter().enumerate() {
            edges.extend(group[..at].iter().filter(|_| rng.random_bool(0.75)).map(|&v| (u, v)));
        }
    }
    Graph::from_edges(n, edges).unwrap()
}

/// Runs `check` at every SIMD level, on 1, 2 and 16 threads.
pub fn everywhere(check: impl Fn(SimdLevel) + Sync) {
    static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
        [1, 2, 16].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
    });
    for pool in POOLS.iter() {
        SimdLevel::available().for_each(|level| pool.install(|| check(level)));
    }
}

/// Every maximal clique in sorted order, by visiting every clique.
pub fn brute_maximal(graph: &Graph) -> Vec<Vec<Node>> {
    fn extend(graph: &Graph, clique: &mut Vec<Node>, common: &[Node], found: &mut Vec<Vec<Node>>) {
        if common.is_empty() && !clique.is_empty() {
            found.push(clique.clone());
        }
        for &v in common {
            if clique.last().is_none_or(|&last| last < v) {
                let rest: Vec<_> =
                    common.iter().copied().filter(|&u| graph.has_edge(u, v)).collect();
                clique.push(v);
                extend(graph, clique, &rest, found);
                clique.pop();
            }
        }
    }
    let mut found = Vec::new();
    extend(graph, &mut Vec::new(), &graph.nodes().collect::<Vec<_>>(), &mut found);
    found
}

pub fn largest(mut sets: Vec<Vec<Node>>) -> Vec<Vec<Node>> {
    let size = sets.iter().map(Vec::len).max();
    sets.retain(|set| Some(set.len()) == size);
    sets
}

/// The graph in which `parts` keep their own edges and, if `joined`, have all edges between them.
pub fn combine(parts: &[Graph], joined: bool) -> Graph {
    let places: Vec<_> = parts
        .iter()
        .enumerate()
        .flat_map(|(at, part)| part.nodes().map(move |v| (at, v)))
        .collect();
    Graph::from_predicate(places.len(), |u, v| {
        let ((first, u), (second, v)) = (places[u as usize], places[v as usize]);
        if first == second { parts[first].has_edge(u, v) } else { joined }
    })
    .unwrap()
}
