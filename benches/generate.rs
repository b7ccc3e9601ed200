//! Each generator at about 100 thousand and 1 million edges.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use graphsieve::Graph;
use graphsieve::generate::*;

type Model = fn(usize) -> Result<Graph, ParameterError>;

/// Every model has a mean degree of about 10.
const MODELS: [(&str, Model); 11] = [
    ("gnp", |n| gnp(n, 10.0 / n as f64, 1)),
    ("gnm", |n| gnm(n, 5 * n, 1)),
    ("planted_clique", |n| Ok(planted_clique(n, 10.0 / n as f64, 50, 1)?.0)),
    ("stochastic_block_model", |n| {
        let (inside, between) = (16.0 / n as f64, 4.0 / n as f64);
        stochastic_block_model(&[n / 2; 2], &[[inside, between], [between, inside]], 1)
    }),
    ("inhomogeneous", |n| inhomogeneous(&[n / 2; 2], &[[8.0, 2.0], [2.0, 8.0]], 1)),
    ("inhomogeneous_kernel", |n| Ok(inhomogeneous_kernel(n, |x, y| 10.0 * (x + y), 20.0, 1)?.0)),
    ("chung_lu", |n| chung_lu(&power_law_weights(n, 2.5, 10.0)?, 1)),
    ("barabasi_albert", |n| barabasi_albert(n, 5, 1)),
    ("watts_strogatz", |n| watts_strogatz(n, 10, 0.1, 1)),
    ("random_geometric", |n| Ok(random_geometric(n, (3.2 / n as f64).sqrt(), 1)?.0)),
    ("grid", |n| grid(&[n / 1000, 10, 5, 5, 4], true)),
];

fn generators(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("generate");
    group.sample_size(10);
    for (name, model) in MODELS {
        for nodes in [20_000, 200_000] {
            group.throughput(Throughput::Elements(5 * nodes as u64));
            group.bench_function(BenchmarkId::new(name, nodes), |b| {
                b.iter(|| model(nodes).unwrap())
            });
        }
    }
}

criterion_group!(benches, generators);
criterion_main!(benches);
