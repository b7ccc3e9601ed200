//! Benchmarks of the distance surrogate, beside the search that it imitates.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use graphsieve::gnn::surrogate::{Design, Embedder, LayerKind, Training, random_graphs};
use graphsieve::{generate, landmark};

fn surrogates(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("surrogate");
    group.sample_size(10);
    let small = random_graphs(60, 50..=100, &[5.0], 0).unwrap();
    let (graph, landmarks) = (generate::gnm(3200, 8000, 0).unwrap(), Vec::from_iter(0..10));
    for layer in LayerKind::ALL {
        let training =
            Training::new(&small).design(Design { layer, ..Design::default() }).epochs(1);
        group
            .bench_function(format!("epoch/{layer}"), |b| b.iter(|| training.run(|_| {}).unwrap()));
        let surrogate = training.run(|_| {}).unwrap().model;
        group.bench_function(format!("10-landmarks/{layer}"), |b| {
            b.iter(|| surrogate.distances(&graph, &landmarks))
        });
    }
    group.bench_function("10-landmarks/bfs", |b| {
        b.iter(|| landmark::distances_from(&graph, &landmarks))
    });
    let surrogate = Training::new(&small).epochs(1).run(|_| {}).unwrap().model;
    let embedder = Embedder::new(&surrogate);
    group.bench_function("embed", |b| b.iter(|| embedder.embed(&graph)));
    let embedding = embedder.embed(&graph).unwrap();
    group.bench_function("estimate", |b| b.iter(|| embedding.estimate(black_box(1), black_box(2))));
}

criterion_group!(benches, surrogates);
criterion_main!(benches);
