//! `graphsieve image`: the heat map.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::ValueEnum;
use graphsieve::image::{DEFAULT_SIZE, HeatMap, degree_order, save_png};

use crate::input::Input;
use crate::output::{self, Object};
use crate::paths::check_outputs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The side in pixels. A smaller graph is padded, a larger one shrunk
    #[arg(long, value_name = "PIXELS", default_value_t = DEFAULT_SIZE)]
    size: usize,
    /// The order of the rows and columns
    #[arg(long, default_value = "file")]
    order: Order,
    /// Leave the degrees off the diagonal, where they outshine the edges of a large graph
    #[arg(long)]
    no_degrees: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// As the nodes were read
    File,
    /// By falling degree
    Degree,
    /// From the innermost core outwards
    Core,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let name = args.output.display();
    let is_png = args.output.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("png"));
    ensure!(is_png, "the image is a PNG file, but {name} does not end in .png");
    check_outputs([&args.output], [args.input.path()])?;
    let graph = args.input.read()?.graph;
    let order = match args.order {
        Order::File => graph.nodes().collect(),
        Order::Degree => degree_order(&graph),
        Order::Core => graph.degeneracy().order.into_iter().rev().collect(),
    };
    let map = HeatMap::new(&graph).size(args.size).order(&order).degrees(!args.no_degrees);
    save_png(&map.levels()?, &args.output).with_context(|| format!("cannot write {name}"))?;

    let (nodes, edges, size) = (graph.node_count(), graph.edge_count(), args.size);
    let mut output = output::lock();
    if json {
        let mut object = Object::new(&mut *output);
        object.field("nodes", nodes)?.field("edges", edges)?.field("size", size)?.end()?;
    } else {
        writeln!(output, "{nodes} nodes, {edges} edges; wrote {name}, {size}×{size} pixels")?;
    }
    Ok(())
}
