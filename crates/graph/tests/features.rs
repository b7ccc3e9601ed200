//! Node features against their definitions, and against igraph.

use graphsieve_graph::features::{self, Feature, node_features, node_features_within};
use graphsieve_graph::{Budget, Graph, Node, generate};
use proptest::prelude::*;

/// The size of a largest clique among `candidates`.
fn largest_clique(graph: &Graph, candidates: &[Node]) -> u32 {
    let with_last = |end: usize| {
        let joined = candidates[..end].iter().filter(|&&v| graph.has_edge(v, candidates[end]));
        1 + largest_clique(graph, &joined.copied().collect::<Vec<_>>())
    };
    (0..candidates.len()).map(with_last).max().unwrap_or(0)
}

fn triangles_on(graph: &Graph, (u, v): (Node, Node)) -> usize {
    graph.neighbors(u).iter().filter(|&&w| graph.has_edge(v, w)).count()
}

fn slow_truss_numbers(graph: &Graph) -> Vec<u32> {
    let (mut numbers, mut truss, mut k) = (vec![1; graph.node_count()], graph.clone(), 2);
    while truss.edge_count() > 0 {
        let strong = truss.edges().filter(|&edge| triangles_on(&truss, edge) + 2 >= k);
        let smaller = Graph::from_edges(graph.node_count(), strong).unwrap();
        if smaller == truss {
            truss.targets().iter().for_each(|&node| numbers[node as usize] = k as u32);
            k += 1;
        }
        truss = smaller;
    }
    numbers
}

fn slow_neighborhood_cores(graph: &Graph) -> Vec<u32> {
    let (order, mut cores) = (graph.degeneracy().order, vec![0; graph.node_count()]);
    for (at, &root) in order.iter().enumerate() {
        let nodes = order[at..].iter().filter(|&&v| v == root || graph.has_edge(root, v));
        let part = graph.induced(&nodes.copied().collect::<Vec<_>>()).unwrap();
        for (&node, core) in part.id_map().iter().zip(part.core_numbers()) {
            cores[node as usize] = core.max(cores[node as usize]);
        }
    }
    cores
}

fn assert_counts_match(graph: &Graph) {
    let through = |u| graph.neighbors(u).iter().map(move |&v| triangles_on(graph, (u, v)) as u64);
    let triangles: Vec<u64> = graph.nodes().map(|u| through(u).sum::<u64>() / 2).collect();
    assert_eq!(features::triangle_counts(graph), triangles);
    assert_eq!(features::neighborhood_cores(graph), slow_neighborhood_cores(graph));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn features_match_their_definitions(n in 0usize..26, density in 0.0..0.85, seed: u64) {
        let graph = generate::gnp(n, density, seed).unwrap();
        assert_counts_match(&graph);
        prop_assert_eq!(features::truss_numbers(&graph), slow_truss_numbers(&graph));
        let (greedy, cores) =
            (features::greedy_clique_sizes(&graph), features::neighborhood_cores(&graph));
        for node in graph.nodes() {
            let truth = 1 + largest_clique(&graph, graph.neighbors(node));
            let least = 1 + u32::from(graph.degree(node) > 0);
            prop_assert!((least..=truth).contains(&greedy[node as usize]));
            prop_assert!(truth <= cores[node as usize] + 1);
        }
        let (quick, _) = features::quick_clique_size_and_cores(&graph, &Budget::unlimited()).unwrap();
        prop_assert!(quick as u32 <= greedy.into_iter().max().unwrap_or(0));
    }
}

#[test]
fn neighbourhoods_wider_than_a_word_and_hubs_are_counted() {
    assert_counts_match(&generate::gnp(190, 0.85, 1).unwrap());
    let hubs = generate::barabasi_albert(400, 4, 1).unwrap();
    assert_eq!(features::truss_numbers(&hubs), slow_truss_numbers(&hubs));
    let (graph, clique) = generate::planted_clique(300, 0.4, 140, 1).unwrap();
    let sizes = features::greedy_clique_sizes(&graph);
    assert_eq!(graph.nodes().filter(|&v| sizes[v as usize] >= 140).collect::<Vec<_>>(), clique);
}

#[test]
fn the_published_features_of_krackhardts_kite_match_igraph() {
    let rows: [&[Node]; 9] =
        [&[1, 2, 3, 5], &[3, 4, 6], &[3, 5], &[4, 5, 6], &[6], &[6, 7], &[7], &[8], &[9]];
    let edges = rows.iter().zip(0..).flat_map(|(row, u)| row.iter().map(move |&v| (u, v)));
    let table = node_features(&Graph::from_edges(10, edges).unwrap(), &Feature::PUBLISHED);
    // From igraph's `transitivity_local_undirected` and `coreness`.
    let clustering = [0.66667, 0.66667, 1.0, 0.53333, 1.0, 0.5, 0.5, 0.33333, 0.0, 0.0];
    let cores = [3.0, 3.0, 3.0, 3.0, 3.0, 3.0, 3.0, 2.0, 1.0, 1.0];
    for (row, (clustering, core)) in table.rows().into_iter().zip(clustering.iter().zip(cores)) {
        assert!((row[1] - clustering).abs() < 1e-5 && (row[4] - core / 3.0).abs() < 1e-6);
    }
    // Node 7 has degree 3 of at most 6, and neighbours of degrees 5, 5 and 2.
    assert!((table[(7, 2)] - (0.5f32 - 2.0 / 3.0).powi(2) / (2.0 / 3.0)).abs() < 1e-6);
    assert_eq!([table[(7, 0)], table[(9, 3)]], [0.5, 0.0]);
}

#[test]
fn the_table_is_finite_and_the_same_at_any_thread_count() {
    let graphs = [
        Graph::default(),
        Graph::from_edges(5, []).unwrap(),
        generate::grid(&[6, 6], true).unwrap(),
        generate::random_geometric(1500, 0.07, 1).unwrap().0,
    ];
    for graph in &graphs {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| node_features(graph, &Feature::ALL))
        });
        assert!(one == three && one.iter().all(|value| value.is_finite() && *value >= 0.0));
    }
    let spent = Budget::start(Some(std::time::Duration::ZERO), None);
    assert_eq!(node_features_within(&graphs[3], &Feature::ALL, &spent), None);
}

#[test]
fn names_round_trip() {
    assert!(Feature::ALL.iter().all(|&feature| feature.name().parse() == Ok(feature)));
    assert!("size".parse::<Feature>().unwrap_err().to_string().contains("degree, clustering"));
}
