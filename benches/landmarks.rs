//! Each operation of the distance index, on a graph with hubs, a random graph and a grid.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use graphsieve::landmark::*;
use graphsieve::{Graph, Node, generate};

const BRIEFLY: Duration = Duration::from_millis(100);

fn graphs() -> [(&'static str, Graph); 3] {
    [
        ("hubs", generate::barabasi_albert(50_000, 5, 1).unwrap()),
        ("random", generate::gnm(50_000, 250_000, 1).unwrap()),
        ("grid", generate::grid(&[224, 224], false).unwrap()),
    ]
}

fn operations(criterion: &mut Criterion) {
    for (name, graph) in &graphs() {
        let mut group = criterion.benchmark_group(format!("landmarks/{name}"));
        group.sample_size(10).warm_up_time(BRIEFLY).measurement_time(5 * BRIEFLY);
        let mut bench = |name: &str, run: &mut dyn FnMut()| {
            group.bench_function(name, |b| b.iter(&mut *run));
        };
        let sources: Vec<Node> = graph.nodes().step_by(48).take(1024).collect();
        bench("nearest_source", &mut || _ = black_box(nearest_source(graph, &sources)));
        bench("distances_from_1024", &mut || _ = black_box(distances_from(graph, &sources)));
        bench("pagerank", &mut || _ = black_box(pagerank(graph)));
        bench("closeness", &mut || _ = black_box(sampled_closeness(graph, 256, 1)));
        bench("betweenness", &mut || _ = black_box(sampled_betweenness(graph, 64, 1)));
        bench("sample_1000", &mut || _ = black_box(sample_distances(graph, 1000, 1)));

        let known = sample_distances(graph, 1000, 1).unwrap();
        let pairs: Vec<_> = known.iter().map(|known| known.pair).collect();
        let mut plain = BidirectionalBfs::new(graph);
        bench("bidirectional_1000", &mut || {
            pairs.iter().for_each(|&(u, v)| _ = black_box(plain.distance(u, v)));
        });
        let single = IndexBuilder::new(graph);
        for (kind, builder) in [("single", single.clone()), ("sets", single.sets(2))] {
            let mut bench =
                |name: &str, run: &mut dyn FnMut()| bench(&format!("{kind}/{name}"), run);
            let index = builder.build().unwrap();
            let (exact, mut saved) = (index.exact(graph).unwrap(), Vec::new());
            index.write_to(&mut saved).unwrap();
            let npy = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("embedding.npy");
            bench("build", &mut || _ = black_box(builder.build()));
            bench("bounds_1000", &mut || {
                pairs.iter().for_each(|&(u, v)| _ = black_box(index.bounds(u, v)));
            });
            bench("bounds_batch_1000", &mut || _ = black_box(index.bounds_of(&pairs)));
            bench("exact_1000", &mut || _ = black_box(exact.distances(&pairs)));
            bench("distortion_1000", &mut || _ = black_box(index.distortion(&known, 0.1)));
            bench("embedding", &mut || _ = black_box(index.embedding()));
            bench("save_embedding", &mut || index.save_embedding(&npy).unwrap());
            bench("write", &mut || index.write_to(Vec::new()).unwrap());
            bench("read", &mut || _ = black_box(LandmarkIndex::read_from(&saved[..])));
        }
    }
}

criterion_group!(benches, operations);
criterion_main!(benches);
