//! Benchmarks of heat maps.

use criterion::{Criterion, criterion_group, criterion_main};
use graphsieve::generate::gnm;
use graphsieve::image::{HeatMap, degree_order, heat_map, write_png};

fn heat_maps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("image");
    group.sample_size(20);
    for (nodes, edges) in [(60, 900), (256, 16_000), (100_000, 500_000), (1_000_000, 5_000_000)] {
        let graph = gnm(nodes, edges, 0).unwrap();
        group.bench_function(format!("levels/{nodes}"), |b| b.iter(|| heat_map(&graph)));
        group.bench_function(format!("by-degree/{nodes}"), |b| {
            b.iter(|| HeatMap::new(&graph).order(&degree_order(&graph)).levels())
        });
    }
    let graph = gnm(5000, 500_000, 0).unwrap();
    for size in [64, 1024] {
        let levels = HeatMap::new(&graph).size(size).degrees(false).levels().unwrap();
        group.bench_function(format!("png/{size}"), |b| b.iter(|| write_png(&levels, Vec::new())));
    }
}

criterion_group!(benches, heat_maps);
criterion_main!(benches);
