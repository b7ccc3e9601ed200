//! Tests two guesses about the stability number on a stream of graphs, in constant memory.
//!
//! It sweeps every labelled graph on 7 nodes, or the graphs of a file, such as one written by
//! `nauty-geng 9 graphs.g6`: `cargo run --release --example conjecture_sweep [FILE]`.

use std::error::Error;
use std::ops::ControlFlow;

use graphsieve::Graph;
use graphsieve::io::ReadOptions;
use graphsieve::stable::for_each_stable_set;

type Guess = fn(&Graph, usize) -> bool;

const GUESSES: [(&str, Guess); 2] = [
    ("α ≥ Σ 1 / (degree + 1)", |graph, alpha| {
        alpha as f64 + 1e-9 >= graph.nodes().map(|v| 1.0 / (graph.degree(v) + 1) as f64).sum()
    }),
    ("α ≥ n / ω", |graph, alpha| {
        alpha * graphsieve::clique_number(graph) >= graph.node_count()
    }),
];

fn labelled_graphs(nodes: u32) -> impl Iterator<Item = Graph> {
    (0..1u64 << (nodes * (nodes - 1) / 2)).map(move |pairs| {
        let joined = |u, v| pairs >> (v * (v - 1) / 2 + u) & 1 == 1;
        Graph::from_predicate(nodes as usize, joined).expect("the graph is small")
    })
}

fn sweep(graphs: impl Iterator<Item = Graph>) {
    let (mut seen, mut counterexamples) = (0u64, [None, None]);
    for_each_stable_set(graphs, |graph, set| {
        seen += 1;
        for ((_, holds), found) in GUESSES.iter().zip(&mut counterexamples) {
            if found.is_none() && !holds(graph, set.len()) {
                *found = Some((graph.node_count(), graph.edges().collect::<Vec<_>>()));
            }
        }
        ControlFlow::Continue(())
    });
    for ((guess, _), found) in GUESSES.iter().zip(counterexamples) {
        match found {
            Some((nodes, edges)) => println!("{guess} fails on {nodes} nodes with edges {edges:?}"),
            None => println!("{guess} holds on all {seen} graphs"),
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::args_os().nth(1) else {
        sweep(labelled_graphs(7));
        return Ok(());
    };
    let mut failure = Ok(());
    let files = ReadOptions::new().open(path)?;
    sweep(
        files
            .map_while(|file| file.map_err(|error| failure = Err(error)).ok())
            .map(|file| file.graph),
    );
    Ok(failure?)
}
