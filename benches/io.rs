//! Reading and writing in memory, from a tiny graph to a million edges.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use graphsieve::io::{Format, ReadOptions, Writer, nauty};
use graphsieve::{Labels, generate};

fn written(writer: Writer<'_>, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    writer.write_to(&mut bytes, format).unwrap();
    bytes
}

fn formats(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("io");
    group.sample_size(10);
    for edges in [100, 100_000, 1_000_000] {
        let graph = generate::gnm(edges / 5, edges, 1).unwrap();
        let names = Labels::from_texts(graph.nodes().map(|node| format!("ENSP{node:011}")));
        let plain = [
            Format::EdgeList,
            Format::Dimacs,
            Format::MatrixMarket,
            Format::Metis,
            Format::Sparse6,
        ];
        let cases = plain.map(|format| (format.name(), Writer::new(&graph), format));
        let named = ("named-edge-list", Writer::new(&graph).labels(&names), Format::EdgeList);
        group.throughput(Throughput::Elements(edges as u64));
        for (name, writer, format) in cases.into_iter().chain([named]) {
            let bytes = written(writer, format);
            group.bench_function(BenchmarkId::new(format!("read/{name}"), edges), |b| {
                b.iter(|| ReadOptions::new().read_from(&bytes[..], "-").unwrap());
            });
            group.bench_function(BenchmarkId::new(format!("write/{name}"), edges), |b| {
                b.iter(|| written(writer, format));
            });
        }
    }
}

fn small_graph6(criterion: &mut Criterion) {
    for nodes in [10, 16, 32, 64] {
        let line = written(Writer::new(&generate::gnp(nodes, 0.5, 1).unwrap()), Format::Graph6);
        let (line, mut rows) = (line.trim_ascii(), [0; 64]);
        criterion.bench_function(&format!("io/decode_small/{nodes}"), |b| {
            b.iter(|| nauty::decode_small(black_box(line), black_box(&mut rows)).unwrap());
        });
    }
}

criterion_group!(benches, formats, small_graph6);
criterion_main!(benches);
