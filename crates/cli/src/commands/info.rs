//! `graphsieve info`: the graph as it was read.

use std::io::{self, Write};

use graphsieve::io::{GraphFile, NodeWeights};
use serde_json::json;

use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    const GRAPHS_SHOWN: u64 = 3;
    let mut output = output::lock();
    let mut count = 0;
    for file in args.input.open()? {
        let file = file?;
        count += 1;
        if json {
            writeln!(output, "{}", as_json(&file))?;
        } else if count <= GRAPHS_SHOWN {
            write!(output, "{}", if count > 1 { "\n" } else { "" })?;
            describe(&file, &mut *output)?;
        }
    }
    if !json && count != 1 {
        writeln!(output, "\n{count} graphs in all; --json describes each")?;
    }
    Ok(())
}

fn weight_kind(file: &GraphFile) -> Option<&'static str> {
    file.weights.as_ref().map(|weights| match weights {
        NodeWeights::Integer(_) => "integer",
        NodeWeights::Real(_) => "real",
    })
}

fn as_json(file: &GraphFile) -> serde_json::Value {
    json!({
        "format": file.format.name(),
        "nodes": file.graph.node_count(),
        "edges": file.graph.edge_count(),
        "loops_dropped": file.cleaning.loops_dropped,
        "repeats_merged": file.cleaning.repeats_merged,
        "one_way_dropped": file.cleaning.one_way_dropped,
        "below_threshold": file.below_threshold,
        "max_degree": file.graph.max_degree(),
        "node_weights": weight_kind(file),
        "assumptions": file.assumptions,
    })
}

fn describe(file: &GraphFile, output: &mut impl Write) -> io::Result<()> {
    let mut row = |name: &str, value: &dyn std::fmt::Display| writeln!(output, "{name:<17}{value}");
    row("format", &file.format)?;
    row("nodes", &file.graph.node_count())?;
    row("edges", &file.graph.edge_count())?;
    row("largest degree", &file.graph.max_degree())?;
    row("loops dropped", &file.cleaning.loops_dropped)?;
    row("repeats merged", &file.cleaning.repeats_merged)?;
    let filtered = [
        ("one-way dropped", file.cleaning.one_way_dropped),
        ("below threshold", file.below_threshold),
    ];
    filtered
        .iter()
        .filter(|(_, count)| *count > 0)
        .try_for_each(|(name, count)| row(name, count))?;
    weight_kind(file).map_or(Ok(()), |kind| row("node weights", &kind))?;
    file.assumptions.iter().try_for_each(|assumption| row("assumed", assumption))
}
