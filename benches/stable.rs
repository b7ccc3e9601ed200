//! The stable-set solvers, on generated graphs.

use std::ops::ControlFlow;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use graphsieve::generate::{barabasi_albert, gnp, random_geometric};
use graphsieve::stable::{self, SmallSolver};
use graphsieve::{Graph, Node, stability_number};

/// Two hubs, joined by `count` paths of three edges. Every fold asks about both hubs.
fn paths_between_hubs(count: Node) -> Graph {
    let edges = (1..=count).flat_map(|at| [(0, 2 * at), (2 * at, 2 * at + 1), (2 * at + 1, 1)]);
    Graph::from_edges(2 * count as usize + 2, edges).unwrap()
}

fn searches(criterion: &mut Criterion) {
    let graphs = [
        ("attachment_10k", barabasi_albert(10_000, 2, 1).unwrap()),
        ("attachment_100k", barabasi_albert(100_000, 2, 1).unwrap()),
        ("hubs_10k", paths_between_hubs(5_000)),
        ("hubs_100k", paths_between_hubs(50_000)),
        ("geometric_10k", random_geometric(10_000, 0.015, 1).unwrap().0),
        ("gnp_120_0.1", gnp(120, 0.1, 1).unwrap()),
    ];
    let mut group = criterion.benchmark_group("stable");
    group.sample_size(10);
    for (name, graph) in &graphs {
        let id = |operation| BenchmarkId::new(operation, name);
        group.bench_function(id("exact"), |b| b.iter(|| stability_number(graph)));
        group.bench_function(id("greedy"), |b| b.iter(|| stable::greedy_stable_set(graph)));
        group.bench_function(id("local_search"), |b| {
            b.iter(|| stable::improve_stable_set(graph, 10_000, 1))
        });
        group.bench_function(id("cover"), |b| b.iter(|| stable::clique_cover_bound(graph, 3)));
    }
    #[cfg(feature = "ilp")]
    for formulation in [stable::Formulation::Edges, stable::Formulation::Cliques] {
        let graph = gnp(40, 0.3, 1).unwrap();
        let search = graphsieve::StableSearch::new(&graph);
        group
            .bench_function(format!("ilp/{formulation:?}"), |b| b.iter(|| search.ilp(formulation)));
    }
}

fn small_graphs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("small");
    group.sample_size(10).throughput(Throughput::Elements(1000));
    for nodes in [10, 32, 64] {
        let sample = |seed| gnp(nodes, (seed as f64 + 0.5) / 1000.0, seed).unwrap();
        let graphs: Vec<Graph> = (0..1000).map(sample).collect();
        let mut solver = SmallSolver::new();
        group.bench_function(BenchmarkId::new("one_word", nodes), |b| {
            b.iter(|| {
                graphs
                    .iter()
                    .filter_map(|graph| solver.solve(graph))
                    .map(|set| set.len())
                    .sum::<usize>()
            })
        });
        group.bench_function(BenchmarkId::new("batch", nodes), |b| {
            b.iter(|| {
                stable::for_each_stable_set(
                    graphs.iter().cloned(),
                    |_, _| ControlFlow::Continue(()),
                )
            })
        });
    }
}

criterion_group!(benches, searches, small_graphs);
criterion_main!(benches);
