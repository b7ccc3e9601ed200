//! Benchmarks of node features, attention layers, training and pruning.

use std::sync::Arc;

use criterion::{Criterion, criterion_group, criterion_main};
use graphsieve::features::{self, Feature};
use graphsieve::gat::{
    Dataset, Encoding, Model, PrunedSearch, Training, safe_reduction, training_graph,
};
use graphsieve::nn::candle::Device;
use graphsieve::nn::{
    GatLayer, GatShape, Init, Parameters, Pass, append_row, loss, max_over_nodes,
};
use graphsieve::{Graph, generate};

const CPU: &Device = &Device::Cpu;

/// 20,000 nodes and 200,000 edges, with hubs.
fn network() -> Graph {
    generate::chung_lu(&generate::power_law_weights(20_000, 2.3, 20.0).unwrap(), 0).unwrap()
}

fn node_features(criterion: &mut Criterion) {
    let (mut group, graph) = (criterion.benchmark_group("features"), network());
    group.sample_size(10);
    group.bench_function("triangles", |b| b.iter(|| features::triangle_counts(&graph)));
    group.bench_function("truss", |b| b.iter(|| features::truss_numbers(&graph)));
    group.bench_function("local-cores", |b| b.iter(|| features::neighborhood_cores(&graph)));
    group.bench_function("greedy-cliques", |b| b.iter(|| features::greedy_clique_sizes(&graph)));
    for (name, set) in [("published", &Feature::PUBLISHED[..]), ("all", &Feature::ALL)] {
        group.bench_function(name, |b| b.iter(|| features::node_features(&graph, set)));
    }
}

fn layers(criterion: &mut Criterion) {
    let (mut group, graph) = (criterion.benchmark_group("attention"), Arc::new(network()));
    group.sample_size(10);
    let mut parameters = Parameters::seeded(0, CPU);
    let shape = GatShape { inputs: 50, heads: 5, units: 10, skip: true, elu: true };
    let layer = GatLayer::new(&mut parameters, "gat", shape).unwrap();
    let input = parameters.add("input", (graph.node_count(), 50), Init::Uniform(1.0)).unwrap();
    let (values, inference) = (input.detach(), Pass::inference());
    group.bench_function("forward", |b| b.iter(|| layer.forward(&graph, &values, &inference)));
    let output = || layer.forward(&graph, &input, &Pass::training(0)).unwrap();
    group.bench_function("backward", |b| b.iter(|| loss::squared(&output()).unwrap().backward()));
    group.bench_function("pool", |b| {
        b.iter(|| append_row(&values, &max_over_nodes(&values, &inference).unwrap(), &inference))
    });
}

fn training(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("gat");
    group.sample_size(10);
    let graphs: Vec<Graph> = (0..16).map(|index| training_graph(0, index).unwrap()).collect();
    let label = || {
        let mut data = Dataset::new(Encoding::default());
        graphs.iter().for_each(|graph| data.add(graph, None).unwrap());
        data
    };
    group.bench_function("dataset/16", |b| b.iter(label));
    let data = label();
    let epoch = || Training::new(&data).epochs(1).run(|_, _| {}).unwrap();
    group.bench_function("epoch/16", |b| b.iter(epoch));
}

fn pruning(criterion: &mut Criterion) {
    let (mut group, graph) = (criterion.benchmark_group("prune"), network());
    group.sample_size(10);
    group.bench_function("load", |b| b.iter(|| Model::shipped(CPU)));
    let model = Model::shipped(CPU).unwrap();
    group.bench_function("scores", |b| b.iter(|| model.scores(&graph)));
    let scores = model.scores(&graph).unwrap();
    let search = PrunedSearch::new(&graph, &scores).unwrap();
    group.bench_function("fixed-threshold", |b| b.iter(|| scores.prune(&graph, 0.5)));
    group.bench_function("safe-reduction", |b| b.iter(|| safe_reduction(&graph, 20)));
    group.bench_function("heuristic", |b| b.iter(|| search.count_heuristic()));
    group.bench_function("certified", |b| b.iter(|| search.certified().search.count_maximum()));
}

criterion_group!(benches, node_features, layers, training, pruning);
criterion_main!(benches);
