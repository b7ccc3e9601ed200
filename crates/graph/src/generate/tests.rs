use std::collections::HashMap;

use super::*;
use crate::Node;

const RUNS: u64 = 4000;

/// Each pair must be an edge as often as its probability says, within five standard deviations.
fn assert_pair_frequencies(
    sample: impl Fn(u64) -> Graph,
    probability: impl Fn(usize, usize) -> f64,
) {
    let nodes = sample(0).node_count();
    let mut counts = vec![vec![0.0; nodes]; nodes];
    for seed in 0..RUNS {
        sample(seed).edges().for_each(|(u, v)| counts[v as usize][u as usize] += 1.0);
    }
    for (v, row) in counts.iter().enumerate() {
        for (u, count) in row[..v].iter().enumerate() {
            let p = probability(u, v);
            let mean = RUNS as f64 * p;
            let allowed = 5.0 * (mean * (1.0 - p)).sqrt();
            assert!((count - mean).abs() <= allowed, "pair {u} {v}: {count}, expected {mean}");
        }
    }
}

#[test]
fn gnp_has_independent_pairs_when_sparse_and_dense() {
    for p in [0.0, 0.05, 0.25, 0.7, 1.0] {
        assert_pair_frequencies(|seed| gnp(9, p, seed).unwrap(), |_, _| p);
        let variance = 36.0 * p * (1.0 - p);
        let deviation = |seed| (gnp(9, p, seed).unwrap().edge_count() as f64 - 36.0 * p).powi(2);
        let measured = (0..RUNS).map(deviation).sum::<f64>() / RUNS as f64;
        assert!((measured - variance).abs() <= 0.15 * variance, "{measured} for {variance}");
    }
    assert_eq!(gnp(1000, 1e-300, 0).unwrap().edge_count(), 0);
}

#[test]
fn gnm_is_uniform_over_graphs() {
    for edges in [2, 4] {
        let mut counts = HashMap::<Graph, u64>::new();
        (0..RUNS).for_each(|seed| *counts.entry(gnm(4, edges, seed).unwrap()).or_default() += 1);
        assert_eq!(counts.len(), 15);
        assert!(counts.iter().all(|(g, n)| g.edge_count() == edges && n.abs_diff(RUNS / 15) < 80));
    }
}

#[test]
fn the_planted_clique_is_complete_and_placed_uniformly() {
    let (graph, clique) = planted_clique(60, 0.1, 12, 3).unwrap();
    assert_eq!(clique.len(), 12);
    assert!(clique.iter().all(|&u| clique.iter().all(|&v| u == v || graph.has_edge(u, v))));
    let sample = |seed| planted_clique(8, 0.2, 4, seed).unwrap().0;
    assert_pair_frequencies(sample, |_, _| 0.2 + 0.8 * 6.0 / 28.0);
}

#[test]
fn block_models_follow_their_matrices() {
    let matrix = [[0.9, 0.5, 0.1], [0.5, 0.5, 0.5], [0.1, 0.5, 0.25]];
    let block = |node: usize| if node < 3 { 0 } else { 2 };
    let expected = |u, v| matrix[block(u)][block(v)];
    assert_pair_frequencies(|s| stochastic_block_model(&[3, 0, 5], &matrix, s).unwrap(), expected);
    let affinity = [[2.7, 0.0, 0.5], [0.0; 3], [0.3, 0.0, 1.25]];
    assert_pair_frequencies(|s| inhomogeneous(&[3, 0, 5], &affinity, s).unwrap(), expected);
}

#[test]
fn perron_eigenvalues_match_closed_forms() {
    let bipartite = perron_eigenvalue(&[10, 40], &[[0.0, 4.0], [1.0, 0.0]]).unwrap();
    assert!((bipartite - 2.0).abs() < 1e-9);
    let reducible = perron_eigenvalue(&[10, 30], &[[2.0, 0.0], [0.0, 1.5]]).unwrap();
    assert!((reducible - 2.0).abs() < 1e-9);
    let uneven = perron_eigenvalue(&[10, 30], &[[1.0, 6.0], [2.0, 2.0]]).unwrap();
    assert!((uneven - 5.0).abs() < 1e-9);
    assert_eq!(perron_eigenvalue(&[3], &[[0.0]]), Ok(0.0));
}

#[test]
fn a_product_kernel_gives_degrees_in_proportion_to_type() {
    let (graph, types) = inhomogeneous_kernel(20_000, |x, y| 40.0 * x * y, 40.0, 1).unwrap();
    for (high, expected) in [(false, 5.0), (true, 15.0)] {
        let half: Vec<Node> =
            graph.nodes().filter(|&v| (types[v as usize] > 0.5) == high).collect();
        let mean = half.iter().map(|&v| graph.degree(v)).sum::<usize>() as f64 / half.len() as f64;
        assert!((mean / expected - 1.0).abs() < 0.04, "{mean}");
    }
}

#[test]
fn chung_lu_follows_unsorted_weights() {
    let weights = [1.0, 6.0, 0.0, 2.5, 0.5, 5.0, 1.0];
    let expected = |u: usize, v: usize| f64::min(weights[u] * weights[v] / 16.0, 1.0);
    assert_pair_frequencies(|seed| chung_lu(&weights, seed).unwrap(), expected);
    let weights = power_law_weights(1000, 3.0, 6.0).unwrap();
    assert!((weights.iter().sum::<f64>() - 6000.0).abs() < 1e-6);
    assert!((weights[0] / weights[99] - 10.0).abs() < 1e-9);
}

#[test]
fn barabasi_albert_has_its_limiting_degree_distribution() {
    let graph = barabasi_albert(40_000, 3, 5).unwrap();
    assert_eq!(graph.edge_count(), 3 * 39_997);
    for degree in 3..9 {
        let share = graph.nodes().filter(|&v| graph.degree(v) == degree).count() as f64 / 40_000.0;
        let expected = 24.0 / (degree * (degree + 1) * (degree + 2)) as f64;
        assert!((share / expected - 1.0).abs() < 0.1, "degree {degree}: {share}");
    }
}

#[test]
fn watts_strogatz_moves_the_stated_share_and_keeps_every_edge() {
    let graph = watts_strogatz(10_000, 6, 0.2, 2).unwrap();
    let moved = graph.edges().filter(|(u, v)| (4..9997).contains(&(v - u))).count();
    assert!(moved.abs_diff(6000) < 350, "{moved}");
    for (seed, nodes) in (0..300).zip((7..12).cycle()) {
        assert_eq!(watts_strogatz(nodes, 6, 0.8, seed).unwrap().edge_count(), 3 * nodes);
    }
}

#[test]
fn geometric_graphs_join_exactly_the_near_points() {
    for radius in [0.0, 0.01, 0.1, 0.25, 0.6, 2.0] {
        let (graph, points) = random_geometric(400, radius, 4).unwrap();
        let near = |u: Node, v: Node| {
            let (a, b) = (points[u as usize], points[v as usize]);
            (a[0] - b[0]).hypot(a[1] - b[1]) <= radius
        };
        assert_eq!(graph, Graph::from_predicate(400, near).unwrap());
        let in_corner = points.iter().filter(|[x, y]| *x < 0.5 && *y < 0.5).count();
        assert!(in_corner.abs_diff(100) < 35);
    }
}

#[test]
fn grids_have_the_right_sizes() {
    assert_eq!(grid(&[4, 5], false).unwrap().edge_count(), 31);
    assert_eq!(grid(&[2, 2, 2, 1], true).unwrap().edge_count(), 12);
    let torus = grid(&[3, 4, 5], true).unwrap();
    assert!(torus.nodes().all(|v| torus.degree(v) == 6));
    assert_eq!(grid(&[0, 5], false), Ok(Graph::default()));
}

#[test]
fn impossible_parameters_are_named() {
    let cases = [
        (gnp(5, f64::NAN, 0), "probability"),
        (gnp(usize::MAX, 0.0, 0), "nodes"),
        (gnp(50_000_000, 0.9, 0), "probability"),
        (gnm(4, 7, 0), "edges"),
        (planted_clique(4, 0.5, 5, 0).map(|made| made.0), "size"),
        (stochastic_block_model(&[1, 1], &[[0.1, 0.2], [0.3, 0.1]], 0), "probabilities"),
        (inhomogeneous(&[1, 1], &[[1.0]], 0), "affinity"),
        (inhomogeneous(&[5, 9], &[[1.0, 2.0], [2.0, 1.0]], 0), "affinity"),
        (inhomogeneous_kernel(100, |_, _| 9.0, 5.0, 0).map(|made| made.0), "bound"),
        (chung_lu(&[1.0, -1.0], 0), "weights"),
        (barabasi_albert(3, 3, 0), "attach"),
        (watts_strogatz(9, 3, 0.1, 0), "degree"),
        (random_geometric(9, -1.0, 0).map(|made| made.0), "radius"),
        (grid(&[1 << 20, 1 << 20], false), "sides"),
    ];
    for (result, parameter) in cases {
        assert_eq!(result.unwrap_err().name, parameter);
    }
}
