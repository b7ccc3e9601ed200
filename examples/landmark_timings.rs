//! Times the distance index on one graph, on one thread, and prints the seconds as JSON.
//!
//! `cargo run --release --example landmark_timings -- [GRAPH [PAIRS [BYTES_PER_NODE]]]`
//!
//! For `benches/race_landmarks.py` it writes PAIRS, the random pairs that it used: their number,
//! then `u v distance` on each line. Without a file it generates a graph with hubs.

mod support;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hint::black_box;

use graphsieve::landmark::{BidirectionalBfs, IndexBuilder, distances_from, sample_distances};
use graphsieve::{Graph, Node, generate};
use support::{Result, timed};

const SOURCES: usize = 1024;

/// The seconds of the fastest of up to three runs, divided by `count`.
fn fastest<T>(count: usize, mut run: impl FnMut() -> T) -> f64 {
    let mut once = || timed(|| black_box(run())).1;
    let first = once();
    let best = if first < 2.0 { first.min(once()).min(once()) } else { first };
    best / count as f64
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

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut arguments = std::env::args().skip(1);
    let graph = match arguments.next() {
        Some(path) => graphsieve::io::read(path)?.graph,
        None => generate::barabasi_albert(50_000, 5, 1)?,
    };
    let (nodes, edges) = (graph.node_count(), graph.edge_count());
    let pair_count = 20_000_000_000u64.checked_div(edges as u64).ok_or("the graph has no edges")?;
    let known = sample_distances(&graph, pair_count.min(50_000) as usize, 1)?;
    let pairs: Vec<_> = known.iter().map(|known| known.pair).collect();
    if let Some(path) = arguments.next() {
        let mut table = format!("{}\n", known.len());
        known
            .iter()
            .try_for_each(|k| writeln!(table, "{} {} {}", k.pair.0, k.pair.1, k.distance))?;
        std::fs::write(path, table)?;
    }

    let mut figures = BTreeMap::new();
    let sources: Vec<Node> = (0..SOURCES).map(|at| (at * 7919 % nodes) as Node).collect();
    let (mut distances, mut queue) = (vec![0; nodes], Vec::new());
    let mut search = |&source| plain_queue(&graph, source, &mut distances, &mut queue);
    figures.insert("queue", fastest(8, || sources[..8].iter().for_each(&mut search)));
    figures.insert("source", fastest(SOURCES, || distances_from(&graph, &sources)));

    let mut builder = IndexBuilder::new(&graph);
    if let Some(bytes) = arguments.next() {
        builder = builder.memory_budget(bytes.parse::<u64>()?.saturating_mul(nodes as u64));
    }
    figures.insert("build", fastest(1, || builder.build()));
    let index = builder.build()?;
    figures.insert("bytes", index.bytes() as f64);
    figures.insert("dimension", index.dimension() as f64);
    figures.insert("error", index.distortion(&known, 0.1)?.upper.mean_relative_error);

    let (mut exact, mut plain) = (index.exact(&graph)?, BidirectionalBfs::new(&graph));
    let mut each = |name, query: &mut dyn FnMut(Node, Node) -> Option<u32>| {
        let all = || pairs.iter().filter_map(|&(u, v)| query(u, v)).max();
        figures.insert(name, fastest(pairs.len(), all));
    };
    each("bound", &mut |u, v| index.upper_bound(u, v).ok()?);
    each("exact", &mut |u, v| exact.distance(u, v).ok()?);
    each("bidirectional", &mut |u, v| plain.distance(u, v).ok()?);
    figures.insert("bounds_batch", fastest(pairs.len(), || index.bounds_of(&pairs)));
    figures.insert("exact_batch", fastest(pairs.len(), || exact.distances(&pairs)));
    println!("{}", serde_json::to_string(&figures)?);
    let agree = exact.distances(&pairs)?.into_iter().eq(known.iter().map(|k| Some(k.distance)));
    if agree { Ok(()) } else { Err("the exact queries disagree with the search".into()) }
}
