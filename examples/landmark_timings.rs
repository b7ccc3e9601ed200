//! Times the distance index on one graph, on one thread, for `benches/race_landmarks.py`.
//!
//! `cargo run --release --example landmark_timings -- GRAPH PAIRS [BYTES_PER_NODE]`
//!
//! It writes PAIRS, the random pairs that it used: their number, then `u v distance` on each line.

use std::error::Error;
use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use graphsieve::landmark::{BidirectionalBfs, IndexBuilder, distances_from, sample_distances};
use graphsieve::{Graph, Node};

/// Prints the seconds of the faster of two runs, divided by `count`.
fn report<T>(name: &str, count: usize, mut run: impl FnMut() -> T) {
    let seconds = [(); 2].map(|()| {
        let start = Instant::now();
        black_box(run());
        start.elapsed().as_secs_f64()
    });
    println!("{name}\t{:e}", seconds[0].min(seconds[1]) / count as f64);
}

fn plain_queue(graph: &Graph, source: Node, distances: &mut [u32], queue: &mut Vec<Node>) {
    distances.fill(u32::MAX);
    distances[source as usize] = 0;
    queue.splice(.., [source]);
    let mut head = 0;
    while let Some(&u) = queue.get(head) {
        head += 1;
        for &v in graph.neighbors(u) {
            if distances[v as usize] == u32::MAX {
                distances[v as usize] = distances[u as usize] + 1;
                queue.push(v);
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [graph_path, pairs_path, rest @ ..] = &arguments[..] else {
        return Err("usage: landmark_timings GRAPH PAIRS [BYTES_PER_NODE]".into());
    };
    let graph = graphsieve::io::read(graph_path)?.graph;
    let nodes = graph.node_count();
    let known =
        sample_distances(&graph, (4_000_000_000 / graph.edge_count().max(1)).min(50_000), 1);
    let pairs: Vec<_> = known.iter().map(|known| known.pair).collect();
    let mut table = format!("{}\n", known.len());
    known.iter().try_for_each(|k| writeln!(table, "{} {} {}", k.pair.0, k.pair.1, k.distance))?;
    std::fs::write(pairs_path, table)?;

    let sources: Vec<Node> = (0..1024).map(|at| (at * 7919 % nodes) as Node).collect();
    let (mut distances, mut queue) = (vec![0; nodes], Vec::new());
    report("source", sources.len(), || distances_from(&graph, &sources));
    report("queue", 4, || {
        sources[..4].iter().for_each(|&v| plain_queue(&graph, v, &mut distances, &mut queue));
    });

    let mut builder = IndexBuilder::new(&graph);
    if let Some(bytes) = rest.first() {
        builder = builder.memory_budget(bytes.parse::<u64>()? * nodes as u64);
    }
    let start = Instant::now();
    let index = builder.build()?;
    println!("build\t{:e}\nbytes\t{}", start.elapsed().as_secs_f64(), index.bytes());
    println!("error\t{:e}", index.distortion(&known, 0.1)?.upper.mean_relative_error);
    let (mut exact, mut plain) = (index.exact(&graph)?, BidirectionalBfs::new(&graph));
    let each = |name, query: &mut dyn FnMut(Node, Node) -> Option<u32>| {
        report(name, pairs.len(), || pairs.iter().filter_map(|&(u, v)| query(u, v)).max());
    };
    each("bound", &mut |u, v| Some(index.bounds(u, v).ok()??.upper));
    each("exact", &mut |u, v| exact.distance(u, v).ok()?);
    each("bidirectional", &mut |u, v| plain.distance(u, v).ok()?);
    report("bound_batch", pairs.len(), || index.bounds_of(&pairs));
    report("exact_batch", pairs.len(), || exact.distances(&pairs));
    let agree = exact.distances(&pairs)?.into_iter().eq(known.iter().map(|k| Some(k.distance)));
    if agree { Ok(()) } else { Err("the exact queries disagree with the search".into()) }
}
