//! Counts, selection, weights, diagnostics and resistance against their definitions.

use std::collections::BTreeSet;

use graphsieve_graph::{Graph, Node, generate};
use graphsieve_rewire::*;
use proptest::prelude::*;

fn graphs() -> impl Strategy<Value = Graph> {
    (2..40usize, 0.02..0.5, any::<u64>())
        .prop_map(|(n, p, seed)| generate::gnp(n, p, seed).unwrap())
}

fn rules() -> impl Strategy<Value = Rule> {
    prop_oneof![Just(Rule::Mas), Just(Rule::Tas)]
}

/// The Laplacian's pseudo-inverse, as (L + J)⁻¹ − J, where J averages within each component.
fn pseudo_inverse(graph: &Graph) -> Vec<Vec<f64>> {
    let (n, components) = (graph.node_count(), graph.components());
    let average = |u: usize, v: usize| {
        let (own, other) = (components.labels()[u], components.labels()[v]);
        f64::from(own == other) / components.members(own as usize).len() as f64
    };
    let entry = |u: usize, v: usize| match v {
        _ if v >= n => f64::from(v - n == u),
        _ if v == u => graph.degree(u as Node) as f64 + average(u, v),
        _ => average(u, v) - f64::from(graph.has_edge(u as Node, v as Node)),
    };
    let mut rows: Vec<Vec<f64>> =
        (0..n).map(|u| (0..2 * n).map(|v| entry(u, v)).collect()).collect();
    for at in 0..n {
        let pivot: Vec<f64> = rows[at].iter().map(|x| x / rows[at][at]).collect();
        for row in &mut rows {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(x, p)| *x -= factor * p);
        }
        rows[at] = pivot;
    }
    (0..n).map(|u| (0..n).map(|v| rows[u][n + v] - average(u, v)).collect()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn edges_are_the_top_counts_with_mean_weights(
        graph in graphs(), rule in rules(), k in 1..7usize, seed: u64,
    ) {
        let cascades = Cascades::new(&graph, rule).partners(k).seed(seed);
        let (counts, rewired) = (cascades.counts().unwrap(), cascades.rewire().unwrap());
        let cutoff = |v| {
            let mut row: Vec<u32> = counts.row(v).iter().map(|entry| entry.1).collect();
            row.sort_by(|a, b| b.cmp(a));
            row.get(k - 1).copied().unwrap_or(1)
        };
        for v in graph.nodes() {
            prop_assert!(counts.get(v, v) == 0 && graph.neighbors(v).iter().all(|&u| counts.get(v, u) >= 5));
            prop_assert!(rewired.graph().degree(v) >= k.min(counts.row(v).len()));
            let mut sure = counts.row(v).iter().filter(|entry| entry.1 > cutoff(v));
            prop_assert!(sure.all(|entry| rewired.graph().has_edge(v, entry.0)));
        }
        prop_assert!(rewired.graph().edge_count() <= k * graph.node_count());
        for (u, v, _) in rewired.edges() {
            prop_assert!(counts.get(u, v) >= cutoff(u) || counts.get(v, u) >= cutoff(v));
        }

        let largest = |v| counts.row(v).iter().map(|entry| entry.1).max().unwrap_or(1);
        let overall = graph.nodes().map(largest).max().unwrap();
        let scales: [(_, &dyn Fn(Node) -> u32); 3] =
            [(Normalization::Raw, &|_| 1), (Normalization::Global, &|_| overall), (Normalization::Row, &largest)];
        for (normalization, scale) in scales {
            let cascades = cascades.clone().normalization(normalization);
            let joined = cascades.keep_original(true).connect(true).select(&counts).unwrap();
            let union: BTreeSet<_> = graph.edges().chain(rewired.graph().edges()).collect();
            prop_assert!(joined.without_connectors().edges().eq(union));
            let added = joined.graph().edge_count() - joined.without_connectors().edge_count();
            prop_assert_eq!((joined.graph().components().count(), added + 1), (1, graph.components().count()));
            let scaled = |u, v| f64::from(counts.get(u, v)) / f64::from(scale(u));
            for (u, v, weight) in joined.edges() {
                prop_assert_eq!(weight, (scaled(u, v) + scaled(v, u)) / 2.0);
                prop_assert_eq!(joined.weight(v, u), Some(weight));
            }
        }
    }

    #[test]
    fn resistances_match_the_pseudo_inverse(graph in graphs()) {
        let (inverse, components) = (pseudo_inverse(&graph), graph.components());
        let pairs: Vec<_> = graph.nodes().flat_map(|u| (0..=u).map(move |v| (u, v))).collect();
        for (&(u, v), found) in pairs.iter().zip(effective_resistance(&graph, &pairs).unwrap()) {
            let (u, v) = (u as usize, v as usize);
            if components.labels()[u] == components.labels()[v] {
                prop_assert!((inverse[u][u] + inverse[v][v] - 2.0 * inverse[u][v] - found).abs() < 1e-8);
            } else {
                prop_assert_eq!(found, f64::INFINITY);
            }
        }
    }

    #[test]
    fn a_pair_alone_has_the_resistance_that_it_has_among_all(nodes in 6..40usize, extra in 0..8usize, seed: u64) {
        // So few edges leave dead ends, chains, parallel chains and loops to be shortened.
        let graph = generate::gnm(nodes, nodes - 2 + extra, seed).unwrap();
        let pairs: Vec<_> = graph.nodes().map(|v| (v / 2, v)).collect();
        for (&pair, among_all) in pairs.iter().zip(effective_resistance(&graph, &pairs).unwrap()) {
            let alone = effective_resistance(&graph, &[pair]).unwrap()[0];
            prop_assert!(alone == among_all || (alone - among_all).abs() < 1e-8);
        }
    }

    #[test]
    fn threshold_cascades_bound_the_resistance(
        graph in graphs(), threshold in 1..6u32, width in 1..6usize,
    ) {
        let cascades = Cascades::new(&graph, Rule::Tas).length(15);
        let (mut pairs, mut bounds) = (Vec::new(), Vec::new());
        for v in graph.nodes() {
            let start: Vec<Node> = [&v].into_iter().chain(graph.neighbors(v).iter().take(width)).copied().collect();
            for (&u, t) in cascades.single(&start, threshold).unwrap()[start.len()..].iter().zip(1..) {
                pairs.push((v, u));
                bounds.push(f64::from(t + 1) / graph.degree(u).min(threshold as usize) as f64);
            }
        }
        for (resistance, bound) in effective_resistance(&graph, &pairs).unwrap().into_iter().zip(bounds) {
            prop_assert!(resistance <= bound + 1e-9);
        }
    }
}

#[test]
fn iteration_and_factoring_agree() {
    let random = generate::gnm(1200, 4000, 1).unwrap();
    let pairs: Vec<_> = (0..100).map(|v| (v, v + 500)).collect();
    let factored = effective_resistance(&random, &pairs).unwrap();
    for (a, b) in effective_resistance(&random, &pairs[..5]).unwrap().into_iter().zip(factored) {
        assert!(a == b || (a - b).abs() < 1e-8);
    }
    let path = generate::grid(&[20_000], false).unwrap();
    assert!((effective_resistance(&path, &[(10, 15_010)]).unwrap()[0] - 15_000.0).abs() < 1e-4);
    // Too long for the iterations. Between opposite corners, k rungs have about (k − 2 + √3) / 2.
    let ladder = generate::grid(&[2000, 2], false).unwrap();
    let across = effective_resistance(&ladder, &[(0, 3999)]).unwrap()[0];
    assert!((across - (1998.0 + 3f64.sqrt()) / 2.0).abs() < 1e-6, "{across}");
}

#[test]
fn a_long_chain_on_a_dense_core_adds_its_length() {
    let core = generate::barabasi_albert(2000, 3, 1).unwrap();
    let chain = (1999..101_999).map(|v| (v, v + 1));
    let comet = Graph::from_edges(102_000, core.edges().chain(chain)).unwrap();
    let within = effective_resistance(&core, &[(5, 1999)]).unwrap()[0];
    let beyond = effective_resistance(&comet, &[(5, 101_999)]).unwrap()[0];
    assert!((beyond - within - 100_000.0).abs() < 1e-3, "{within} {beyond}");
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_threads() {
    let graph = generate::barabasi_albert(3000, 3, 1).unwrap();
    for rule in [Rule::Mas, Rule::Tas] {
        let run = |threads, seed| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                Cascades::new(&graph, rule).probability(0.8).seed(seed).rewire().unwrap()
            })
        };
        assert!(run(1, 5) == run(4, 5) && run(1, 5) != run(1, 6));
    }
}

#[test]
fn start_sets_cover_the_neighbors_and_thinning_scales_the_counts() {
    let star = Graph::from_edges(8, (1..8).map(|leaf| (0, leaf))).unwrap();
    let cascades = Cascades::new(&star, Rule::Tas).length(0).permutations(200);
    let total = |counts: Counts| counts.row(0).iter().map(|entry| entry.1).sum::<u32>();
    // Seven neighbours make two windows of five, for each of five thresholds.
    assert_eq!(total(cascades.counts().unwrap()), 10_000);
    assert_eq!(cascades.counts().unwrap().frequencies()[0], 7000.0);
    assert!(cascades.counts().unwrap().row(8).is_empty());
    assert!(total(cascades.probability(0.25).counts().unwrap()).abs_diff(2500) < 200);
}

#[test]
fn homophily_follows_its_definitions() {
    let (path, classes) = (generate::grid(&[4], false).unwrap(), [0, 0, 9, 9]);
    let pairs = Rewired::unchanged(Graph::from_edges(4, [(0, 1), (2, 3)]).unwrap());
    let Diagnosis { before, after, recall_holds, sparsity_holds, .. } =
        Diagnosis::new(&path, &pairs, &classes).unwrap();
    assert_eq!(
        [before.edge, before.chance, after.edge, after.adjusted],
        [2.0 / 3.0, 0.5, 1.0, 1.0]
    );
    assert!((before.adjusted - 1.0 / 3.0).abs() < 1e-12 && recall_holds && sparsity_holds);
    let all = Rewired::unchanged(generate::gnp(4, 1.0, 0).unwrap());
    assert!(!Diagnosis::new(&path, &all, &classes).unwrap().sparsity_holds);
    assert!(
        !Diagnosis::new(&path, &Rewired::unchanged(path.complement().unwrap()), &classes)
            .unwrap()
            .recall_holds
    );
    let shape = Connectivity::new(pairs.graph());
    assert_eq!((shape.mean_degree, shape.components), (1.0, 2));
}

#[test]
fn bad_settings_are_named() {
    let graph = generate::grid(&[5], true).unwrap();
    let cascades = || Cascades::new(&graph, Rule::Tas);
    for (cascades, name) in [
        (cascades().start_neighbors(0), "start_neighbors"),
        (cascades().permutations(usize::MAX), "permutations"),
        (cascades().thresholds([]), "thresholds"),
        (cascades().probability(f64::NAN), "probability"),
        (cascades().partners(0), "partners"),
    ] {
        assert!(cascades.rewire().unwrap_err().to_string().contains(name));
    }
    let (counts, token) = (cascades().counts().unwrap(), graphsieve_graph::CancelToken::new());
    assert!(cascades().partners(0).select(&counts).is_err());
    token.cancel();
    let cancelled = cascades().cancel(token).select(&counts);
    assert!(matches!(cancelled, Err(graphsieve_rewire::RewireError::Cancelled)));
    assert!(cascades().single(&[1, 1], 1).is_err() && cascades().single(&[5], 1).is_err());
    assert_eq!(
        cascades()
            .length(usize::MAX)
            .partners(usize::MAX)
            .rewire()
            .unwrap()
            .to_petgraph()
            .edge_count(),
        10
    );
    assert_eq!(rewire(&Graph::default(), Rule::Mas).graph().node_count(), 0);
}
