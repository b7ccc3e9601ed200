//! Scores, thresholds and both modes of search.

use std::ops::ControlFlow;
use std::time::Duration;

use graphsieve_exact::clique::MaximalCliques;
use graphsieve_exact::verify_clique;
use graphsieve_gat::{
    Design, Encoding, Model, PrunedSearch, Scores, descend, excess, maximum_clique_members,
    safe_reduction,
};
use graphsieve_graph::features::Feature;
use graphsieve_graph::{Budget, CancelToken, Graph, Node, Status, generate};
use graphsieve_nn::candle::Device;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn shipped() -> Model {
    Model::shipped(&Device::Cpu).unwrap()
}

/// By Bron–Kerbosch, which pruning does not use.
fn largest_cliques(graph: &Graph) -> Vec<Vec<Node>> {
    let (mut cliques, summary) = MaximalCliques::new(graph).all();
    cliques.retain(|clique| clique.len() + 1 == summary.histogram.len());
    cliques
}

#[test]
fn certified_mode_is_right_and_heuristic_mode_is_honest_whatever_the_scores() {
    let (model, mut random) = (shipped(), ChaCha8Rng::seed_from_u64(1));
    for seed in 0..120 {
        let nodes = random.random_range(0..90);
        let graph = generate::gnp(nodes, random.random_range(0.0..0.5), seed).unwrap();
        let truth = largest_cliques(&graph);
        let size = truth.first().map_or(0, Vec::len);
        let learned = model.scores(&graph).unwrap().values().to_vec();
        assert!(truth.iter().flatten().all(|&node| learned[node as usize] > 0.0));
        assert_eq!(largest_cliques(&safe_reduction(&graph, size)).len(), truth.len());
        let inverted = learned.iter().map(|score| 1.0 - score).collect();
        let noise = (0..nodes).map(|_| random.random()).collect();
        for values in [learned, inverted, noise, vec![0.0; nodes], vec![1.0; nodes]] {
            let scores = Scores::new(values).unwrap();
            let descending = PrunedSearch::new(&graph, &scores).unwrap();
            for search in [descending.clone().threshold(0.6).unwrap(), descending] {
                assert_eq!(search.certified().search.all_maximum().0, truth);
                let mut listed = Vec::new();
                let found = search.for_each_heuristic(|clique| {
                    listed.push(clique.to_vec());
                    ControlFlow::Continue(())
                });
                listed.sort();
                let part = &found.pruned.graph;
                let expected: Vec<_> = largest_cliques(part).iter().map(|c| part.ids(c)).collect();
                assert_eq!((found.status, found.found), (Status::Heuristic, listed.len() as u64));
                assert!(listed == expected && found.upper_bound >= size);
            }
        }
    }
}

#[test]
fn the_descent_finds_a_planted_clique_and_stops_early() {
    let (graph, planted) = generate::planted_clique(2000, 0.03, 20, 1).unwrap();
    let scores = shipped().scores(&graph).unwrap();
    let mut thresholds = Vec::new();
    let pruned = descend(&graph, &scores, |pruned| {
        thresholds.push(pruned.threshold);
        Some(largest_cliques(&pruned.graph).iter().map(|c| pruned.graph.ids(c)).collect::<Vec<_>>())
    });
    let kept = pruned.unwrap().graph;
    assert!(thresholds.is_sorted_by(|a, b| a > b) && kept.node_count() <= 100);
    assert!(planted.iter().all(|node| kept.id_map().contains(node)));
}

#[test]
fn odd_graphs_get_finite_scores() {
    let star = Graph::from_edges(1_000_001, (1..=1_000_000).map(|leaf| (0, leaf))).unwrap();
    let graphs = [
        Graph::default(),
        Graph::from_edges(7, []).unwrap(),
        Graph::from_edges(7, [(0, 1), (1, 2), (2, 0)]).unwrap(),
        Graph::from_predicate(70, |_, _| true).unwrap(),
        generate::grid(&[8, 8], true).unwrap(),
        star,
    ];
    let encoding = Encoding { features: Feature::ALL.to_vec(), screen: false };
    let small = Design { layers: 1, dense_widths: vec![4], ..Design::default() };
    for model in [shipped(), Model::untrained(encoding, small, 1, &Device::Cpu).unwrap()] {
        for graph in &graphs {
            let scores = model.scores(graph).unwrap();
            assert_eq!(scores.values().len(), graph.node_count());
            assert!(scores.values().iter().all(|score| (0.0..=1.0).contains(score)));
        }
    }
}

#[test]
fn a_stopped_search_keeps_its_bounds() {
    let (graph, _) = generate::planted_clique(300, 0.5, 30, 1).unwrap();
    let spent = Budget::start(Some(Duration::ZERO), None);
    assert_eq!(shipped().scores_within(&graph, &spent).unwrap(), None);
    let (scores, cancel) = (Scores::new(vec![0.5; 300]).unwrap(), CancelToken::new());
    let search = PrunedSearch::new(&graph, &scores).unwrap();
    cancel.cancel();
    for (search, status) in [
        (search.clone().time_limit(Duration::ZERO), Status::TimeLimit),
        (search.cancel(cancel), Status::Cancelled),
    ] {
        let (listing, found) =
            (search.certified().search.count_maximum(), search.count_heuristic());
        assert_eq!([listing.status, found.status], [status; 2]);
        assert!(listing.best.upper_bound >= 30 && found.upper_bound >= 30);
        assert_eq!(verify_clique(&graph, &found.clique), Ok(()));
    }
}

#[test]
fn unusable_scores_and_thresholds_are_errors() {
    let graph = Graph::from_edges(2, [(0, 1)]).unwrap();
    assert!(Scores::new(vec![0.5, f32::NAN]).unwrap_err().to_string().contains("node 1"));
    assert!(PrunedSearch::new(&graph, &Scores::new(vec![0.5]).unwrap()).is_err());
    assert!(Scores::new(vec![0.5; 2]).unwrap().prune(&graph, 1.5).is_err());
    assert!(excess(&[0.9, 0.1], &[true]).is_nan() && excess(&[f32::INFINITY], &[false]).is_nan());
}

#[test]
fn members_are_found_among_more_cliques_than_can_be_listed() {
    // 2³⁰ cliques take one node of each pair. Node 60 misses two pairs, so it is in none.
    let joined = |u: Node, v: Node| if v == 60 { u >= 4 } else { u / 2 != v / 2 };
    let graph = Graph::from_predicate(61, joined).unwrap();
    let expected = (0..61).map(|node| node < 60).collect();
    assert_eq!(maximum_clique_members(&graph, None, &CancelToken::new()), Ok((30, expected)));
}
