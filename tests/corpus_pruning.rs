//! Certified pruning gives the table's answers whatever the model, and the shipped model is good.

#![cfg(feature = "learn")]

mod common;

use common::{CLIQUE_COUNT, OMEGA, data, table};
use graphsieve::gat::{
    Design, Encoding, Model, PrunedSearch, Scores, excess, maximum_clique_members,
};
use graphsieve::nn::candle::Device;
use graphsieve::nn::metrics::mean;
use graphsieve::{CancelToken, Count, Graph, Status, io, verify_clique};

const TEST_FAMILIES: [&str; 5] = ["socfb-", "soc-", "web-", "ca-", "gemsec-"];

/// Each network of these families with its clique number, and its count where that is known.
fn networks(families: &[&str]) -> impl Iterator<Item = (String, Graph, usize, Option<u64>)> {
    table("answers.tsv").into_iter().filter_map(move |(file, cells)| {
        let name = file.strip_prefix("networks/")?;
        families.iter().find(|family| name.starts_with(**family))?;
        let graph = io::read(data().join(&file)).unwrap().graph;
        Some((file, graph, cells[OMEGA]?, cells[CLIQUE_COUNT].map(|count| count as u64)))
    })
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn certified_mode_matches_with_shipped_random_and_inverted_models() {
    let shipped = Model::shipped(&Device::Cpu).unwrap();
    let random = Model::untrained(Encoding::published(), Design::default(), 1, &Device::Cpu);
    let (random, mut checked) = (random.unwrap(), 0);
    for (name, graph, omega, count) in networks(&[""]) {
        let scores = shipped.scores(&graph).unwrap();
        let inverted = Scores::new(scores.values().iter().map(|score| 1.0 - score).collect());
        for scores in [scores, random.scores(&graph).unwrap(), inverted.unwrap()] {
            let listing =
                PrunedSearch::new(&graph, &scores).unwrap().certified().search.count_maximum();
            assert_eq!((listing.best.size(), listing.status), (omega, Status::Optimal), "{name}");
            assert_eq!(verify_clique(&graph, &listing.best.nodes), Ok(()), "{name}");
            assert!(count.is_none_or(|count| listing.count == Count::Exact(count)), "{name}");
        }
        checked += 1;
    }
    assert!(checked > 0);
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn the_shipped_model_ranks_and_prunes_the_test_networks() {
    let model = Model::shipped(&Device::Cpu).unwrap();
    let (mut log_excesses, mut complete, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    for (_, graph, omega, count) in networks(&TEST_FAMILIES).filter(|network| network.2 >= 5) {
        let scores = model.scores(&graph).unwrap();
        let (_, is_member) = maximum_clique_members(&graph, None, &CancelToken::new()).unwrap();
        log_excesses.push(excess(scores.values(), &is_member).ln());
        let found = PrunedSearch::new(&graph, &scores).unwrap().count_heuristic();
        complete.push(f64::from(found.clique.len() == omega && Some(found.found) == count));
        removed.push(1.0 - found.pruned.graph.node_count() as f64 / graph.node_count() as f64);
    }
    removed.sort_by(f64::total_cmp);
    let figures = (mean(log_excesses).exp(), mean(complete), removed[(removed.len() - 1) / 2]);
    assert!(figures.0 <= 2.0 && figures.1 >= 0.9 && figures.2 >= 0.95, "{figures:?}");
}
