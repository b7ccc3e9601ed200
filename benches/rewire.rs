//! Each operation of the rewiring, at two sizes to show how it grows.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use graphsieve::rewire::*;
use graphsieve::{Graph, Labels, generate};

const BRIEFLY: Duration = Duration::from_millis(100);

fn operations(criterion: &mut Criterion) {
    for nodes in [6000, 60_000] {
        let random = generate::gnm(nodes, 3 * nodes, 1).unwrap();
        let spokes = random.nodes().map(|v| (0, v));
        let with_hub = Graph::from_edges(nodes, random.edges().chain(spokes)).unwrap();
        let grid = generate::grid(&[nodes / 100, 100], false).unwrap();
        for (name, graph) in [("random", &random), ("hub", &with_hub), ("grid", &grid)] {
            let mut group = criterion.benchmark_group(format!("rewire/{name}/{nodes}"));
            group.sample_size(10).warm_up_time(BRIEFLY).measurement_time(5 * BRIEFLY);
            let mut bench = |name: &str, run: &dyn Fn()| {
                group.bench_function(name, |b| b.iter(run));
            };
            let cascades = Cascades::new(graph, Rule::Tas);
            let (counts, rewired) = (cascades.counts().unwrap(), cascades.rewire().unwrap());
            let labels = Labels::consecutive(0, nodes);
            let classes: Vec<u32> = graph.nodes().map(|v| v % 7).collect();
            let npz = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("rewired.npz");
            bench("mas", &|| _ = black_box(rewire(graph, Rule::Mas)));
            bench("tas", &|| _ = black_box(rewire(graph, Rule::Tas)));
            bench("select", &|| _ = black_box(cascades.select(&counts)));
            bench("frequencies", &|| _ = black_box(counts.frequencies()));
            bench("diagnosis", &|| _ = black_box(Diagnosis::new(graph, &rewired, &classes)));
            bench("connectivity", &|| _ = black_box(Connectivity::new(rewired.graph())));
            bench("resistance", &|| _ = black_box(effective_resistance(graph, &[(1, 5000)])));
            bench("to_petgraph", &|| _ = black_box(rewired.to_petgraph()));
            bench("tsv", &|| rewired.write_tsv(Vec::new(), &labels).unwrap());
            bench("npz", &|| rewired.to_arrays(&labels).unwrap().save(&npz).unwrap());
        }
    }
}

criterion_group!(benches, operations);
criterion_main!(benches);
