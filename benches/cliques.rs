//! The clique searches, on generated graphs.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use graphsieve::generate::{chung_lu, gnp, power_law_weights};
use graphsieve::{CliqueSearch, Graph, MaximalCliques, SimdLevel, clique_number};

fn power_law(nodes: usize) -> Graph {
    chung_lu(&power_law_weights(nodes, 2.3, 16.0).unwrap(), 1).unwrap()
}

fn searches(criterion: &mut Criterion) {
    let graphs = [
        ("power_law_10k", power_law(10_000)),
        ("power_law_100k", power_law(100_000)),
        ("gnp_300_0.5", gnp(300, 0.5, 1).unwrap()),
        ("gnp_130_0.9", gnp(130, 0.9, 1).unwrap()),
    ];
    let mut group = criterion.benchmark_group("cliques");
    group.sample_size(10);
    for (name, graph) in &graphs {
        let search = CliqueSearch::new(graph);
        for level in SimdLevel::available() {
            let search = search.clone().simd(level);
            group.bench_function(BenchmarkId::new(format!("one_{level}"), name), |b| {
                b.iter(|| search.maximum())
            });
        }
        group.bench_function(BenchmarkId::new("all", name), |b| b.iter(|| search.all_maximum()));
        let weights: Vec<u32> = graph.nodes().map(|node| (node + 1) % 200 + 1).collect();
        group.bench_function(BenchmarkId::new("heaviest", name), |b| {
            b.iter(|| search.heaviest(&weights))
        });
    }
    for (name, graph) in [&graphs[0], &graphs[2]] {
        group.bench_function(BenchmarkId::new("maximal", name), |b| {
            b.iter(|| MaximalCliques::new(graph).count())
        });
    }
}

fn tiny_calls(criterion: &mut Criterion) {
    let graphs: Vec<Graph> = (0..1000).map(|seed| gnp(20, 0.5, seed).unwrap()).collect();
    let theirs: Vec<_> = graphs.iter().map(Graph::to_petgraph).collect();
    let (mut graphs, mut theirs) = (graphs.iter().cycle(), theirs.iter().cycle());
    criterion.bench_function("tiny/clique_number", |b| {
        b.iter(|| graphs.next().map(black_box).map(clique_number))
    });
    criterion.bench_function("tiny/through_petgraph", |b| {
        b.iter(|| theirs.next().map(|graph| clique_number(&Graph::from_petgraph(graph))))
    });
}

criterion_group!(benches, searches, tiny_calls);
criterion_main!(benches);
