//! The stable-set solvers against brute force and against one another.

mod common;

use std::ops::ControlFlow;
use std::time::Duration;

use common::*;
use graphsieve_exact::clique::clique_number;
use graphsieve_exact::stable::{self, SmallSolver, StableSearch};
use graphsieve_exact::{Decision, SearchError, SimdLevel, verify_stable_set, verify_vertex_cover};
use graphsieve_graph::{Graph, Node, Status, generate};
use proptest::prelude::*;
use rand::RngExt;

fn brute_maximum(graph: &Graph) -> Vec<Vec<Node>> {
    largest(brute_maximal(&graph.complement().unwrap()))
}

fn small_graphs() -> impl Strategy<Value = Graph> {
    (0..17usize, 0.0..=1.0, any::<u64>()).prop_map(|(n, p, seed)| random_graph(n, p, seed))
}

fn check(graph: &Graph, alpha: usize) {
    everywhere(|level| {
        let search = StableSearch::new(graph).simd(level);
        let best = search.maximum();
        assert_eq!((best.size(), best.upper_bound, best.status), (alpha, alpha, Status::Optimal));
        assert_eq!(verify_stable_set(graph, &best.nodes), Ok(()));
    });
    let search = StableSearch::new(graph);
    assert_eq!(search.has_size(alpha + 1), Decision::No);
    let Decision::Yes(witness) = search.has_size(alpha) else { panic!("no set of {alpha}") };
    assert_eq!((witness.len(), verify_stable_set(graph, &witness)), (alpha, Ok(())));
    let cover = search.minimum_vertex_cover();
    assert_eq!(verify_vertex_cover(graph, &cover.nodes), Ok(()));
    assert_eq!([cover.nodes.len(), cover.lower_bound], [graph.node_count() - alpha; 2]);
}

#[test]
fn families_with_known_answers() {
    check(&random_graph(65, 0.0, 0), 65);
    check(&random_graph(65, 1.0, 0), 1);
    check(&generate::grid(&[10_001], true).unwrap(), 5000);
    check(&generate::grid(&[12, 12, 12], true).unwrap(), 864);
    check(&generate::grid(&[31, 31], false).unwrap(), 481);
}

/// Once it is settled which hubs are in the set, the small parts can be solved one by one.
#[test]
fn small_parts_around_large_hubs_agree_with_brute_force() {
    const HUBS: Node = 3;
    for seed in 0..12 {
        let mut rng = rng(seed);
        let (size, density) = (2 + seed as usize % 4, [0.3, 0.6, 0.9][seed as usize % 3]);
        let shapes: Vec<Graph> =
            (0..1 + seed % 2 * 20).map(|at| random_graph(size, density, seed + at)).collect();
        let (mut edges, mut node_count) = (vec![(0, 1)], HUBS);
        let mut totals = [0usize; 1 << HUBS];
        for shape in shapes.iter().cycle().take(700) {
            let mut hubs_of = |_| (1 << rng.random_range(0..HUBS)) | (1 << rng.random_range(0..4));
            let hub_sets: Vec<usize> = shape.nodes().map(&mut hubs_of).collect();
            edges.extend(shape.edges().map(|(u, v)| (node_count + u, node_count + v)));
            for (hubs, node) in hub_sets.iter().zip(node_count..) {
                edges.extend((0..HUBS).filter(|hub| hubs >> hub & 1 == 1).map(|hub| (hub, node)));
            }
            for (taken, total) in totals.iter_mut().enumerate() {
                let free: Vec<Node> =
                    shape.nodes().filter(|&v| hub_sets[v as usize] & taken == 0).collect();
                *total += brute_maximum(&shape.induced(&free).unwrap()).first().map_or(0, Vec::len);
            }
            node_count += size as Node;
        }
        let stable = (0..totals.len()).filter(|taken| taken & 3 != 3);
        let alpha = stable.map(|taken| totals[taken] + taken.count_ones() as usize).max();
        check(&Graph::from_edges(node_count as usize, edges).unwrap(), alpha.unwrap());
    }
}

#[test]
fn a_spent_budget_leaves_a_valid_set_and_a_true_bound() {
    let graph = random_graph(120, 0.1, 1);
    let alpha = stable::stability_number(&graph);
    let search = StableSearch::new(&graph).time_limit(Duration::ZERO);
    let best = search.maximum();
    assert_eq!((best.status, verify_stable_set(&graph, &best.nodes)), (Status::TimeLimit, Ok(())));
    assert!(best.size() > alpha / 2 && best.upper_bound >= alpha);
    assert_eq!(search.has_size(alpha + 1), Decision::Unknown(Status::TimeLimit));
}

#[test]
fn a_hopeless_graph_gets_the_set_from_local_search() {
    let graph = generate::gnm(3000, 20_000, 1).unwrap();
    let best = StableSearch::new(&graph).time_limit(Duration::from_millis(300)).maximum();
    assert_eq!((best.status, verify_stable_set(&graph, &best.nodes)), (Status::TimeLimit, Ok(())));
    let improved = stable::improve_stable_set(&graph, 30_000, 1);
    assert!(stable::greedy_stable_set(&graph).len() < improved.len());
    assert!(improved.len() < best.upper_bound);
}

#[test]
fn listing_refuses_a_large_complement() {
    let graph = Graph::from_edges(5001, []).unwrap();
    assert_eq!(StableSearch::new(&graph).count_maximum(), Err(SearchError::TooLargeToList(5001)));
}

#[test]
fn a_batch_keeps_its_order_and_can_stop() {
    let graph = |seed: u64| random_graph(10 + seed as usize % 60, 0.4, seed);
    let mut seen = 0;
    stable::for_each_stable_set((0..).map(graph), |given, set| {
        assert_eq!(given, &graph(seen));
        assert_eq!(set.len(), clique_number(&given.complement().unwrap()));
        seen += 1;
        if seen == 1500 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!(seen, 1500);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn small_graphs_agree_with_brute_force(graph in small_graphs()) {
        let expected = brute_maximum(&graph);
        check(&graph, expected.first().map_or(0, Vec::len));
        prop_assert_eq!(StableSearch::new(&graph).all_maximum().unwrap().0, expected);
    }

    #[test]
    fn one_word_graphs_agree_with_the_clique_search(n in 17..=64usize, p in 0.02..0.9, seed: u64) {
        let graph = random_graph(n, p, seed);
        let alpha = clique_number(&graph.complement().unwrap());
        for level in SimdLevel::available() {
            let set = SmallSolver::new().simd(level).solve(&graph).unwrap();
            prop_assert_eq!((set.len(), verify_stable_set(&graph, &set)), (alpha, Ok(())));
        }
    }

    /// Stability numbers add up over a union, which is large enough to go through the reductions.
    #[test]
    fn unions_add_up(parts in prop::collection::vec(small_graphs(), 12..20)) {
        let alpha = parts.iter().map(|part| brute_maximum(part).first().map_or(0, Vec::len)).sum();
        check(&combine(&parts, false), alpha);
    }

    #[test]
    fn sparse_graphs_agree_with_the_clique_search(n in 65..110usize, degree in 2.0..9.0, seed: u64) {
        let graph = random_graph(n, degree / n as f64, seed);
        let alpha = clique_number(&graph.complement().unwrap());
        check(&graph, alpha);
        for set in [stable::greedy_stable_set(&graph), stable::improve_stable_set(&graph, 2000, seed)] {
            prop_assert_eq!(verify_stable_set(&graph, &set), Ok(()));
        }
        prop_assert!(stable::clique_cover_bound(&graph, 5) >= alpha);
    }
}

#[cfg(feature = "ilp")]
mod ilp {
    use graphsieve_exact::stable::Formulation;

    use super::*;

    const FORMULATIONS: [Formulation; 2] = [Formulation::Edges, Formulation::Cliques];

    #[test]
    fn a_time_limit_leaves_a_valid_set_and_a_true_bound() {
        let graph = random_graph(200, 0.3, 1);
        let alpha = stable::stability_number(&graph);
        for (formulation, millis) in FORMULATIONS.into_iter().flat_map(|f| [(f, 0), (f, 300)]) {
            let search = StableSearch::new(&graph).time_limit(Duration::from_millis(millis));
            let best = search.ilp(formulation).unwrap();
            assert_eq!(
                (best.status, verify_stable_set(&graph, &best.nodes)),
                (Status::TimeLimit, Ok(()))
            );
            assert!(best.size() > 0 && best.upper_bound >= alpha);
        }
    }

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn agrees_with_brute_force(graph in small_graphs(), top in prop::sample::select(&[1, 9, 1u64 << 34][..]), seed: u64) {
            let mut rng = rng(seed);
            let weights: Vec<u64> = graph.nodes().map(|_| rng.random_range(0..=top)).collect();
            let reals: Vec<f64> = weights.iter().map(|&weight| weight as f64 * 1e-9).collect();
            let weigh = |set: &Vec<Node>| set.iter().map(|&v| u128::from(weights[v as usize])).sum();
            let sets = brute_maximal(&graph.complement().unwrap());
            let heaviest: u128 = sets.iter().map(weigh).max().unwrap_or(0);
            for formulation in FORMULATIONS {
                let search = StableSearch::new(&graph);
                let best = search.ilp(formulation).unwrap();
                prop_assert_eq!((best.size(), best.status), (search.maximum().size(), Status::Optimal));
                let best = search.heaviest_by_ilp(&weights, formulation).unwrap();
                prop_assert_eq!((best.weight, best.upper_bound), (heaviest, heaviest));
                prop_assert_eq!(weigh(&search.heaviest_by_ilp(&reals, formulation).unwrap().nodes), heaviest);
            }
        }

        #[test]
        fn agrees_with_the_search(n in 20..70usize, degree in 2.0..7.0, seed: u64) {
            let graph = random_graph(n, degree / n as f64, seed);
            let best = StableSearch::new(&graph).ilp(Formulation::Cliques).unwrap();
            prop_assert_eq!(best.size(), stable::stability_number(&graph));
        }
    }
}
