//! The classifiers' accuracy on the labelled data sets.
#![cfg(feature = "learn")]

mod common;

use graphsieve::gnn::classify::{Classifier, Model};
use graphsieve::nn::metrics::mean;
use graphsieve::rewire::{LabelledGraph, Rewired, Rule, rewire};

/// The mean test accuracy over the first `splits`.
fn accuracy(name: &str, model: Model, rule: Option<Rule>, splits: usize) -> f64 {
    let data = LabelledGraph::read(common::data().join(format!("labelled/{name}.npz"))).unwrap();
    let original = || Rewired::unchanged(data.graph.clone());
    let graph = rule.map_or_else(original, |rule| rewire(&data.graph, rule));
    let classifier = Classifier::new(&data, &graph, model.settings()).unwrap();
    mean(data.splits[..splits].iter().map(|split| classifier.fit(split).unwrap().test_accuracy))
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn the_gcn_matches_its_published_accuracy() {
    assert!(accuracy("cora", Model::Gcn, None, 10) >= 0.86);
    assert!(accuracy("chameleon_filtered", Model::Gcn, None, 10) >= 0.39);
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn every_graph_model_beats_the_mlp_on_the_rewired_cora() {
    let [floor, rest @ ..] = Model::ALL.map(|model| accuracy("cora", model, Some(Rule::Tas), 1));
    assert!(rest.iter().all(|&found| found > floor + 0.03), "{floor} {rest:?}");
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn token_models_reach_their_published_accuracy_on_the_rewired_chameleon() {
    let [before, after] =
        [None, Some(Rule::Mas)].map(|rule| accuracy("chameleon", Model::Nag, rule, 10));
    assert!(after >= 0.58 && after > before, "{before} {after}");
    assert!(accuracy("chameleon", Model::Vcr, Some(Rule::Mas), 3) >= 0.60);
}
