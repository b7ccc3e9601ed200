//! `graphsieve landmarks query`: bounds, or exact distances, from a saved index.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use graphsieve::Label;
use graphsieve::landmark::{Bounds, LandmarkIndex};

use crate::input::{Reading, read_pairs};
use crate::output::{self, Object};

#[derive(clap::Args)]
#[command(mut_group("Reading", |group| group.requires("graph")))]
pub struct Args {
    /// An index from `landmarks build`
    index: PathBuf,
    /// A file with two labels on each line, or - for standard input
    pairs: PathBuf,
    /// Also find the distance itself, by a search in the graph
    #[arg(long, requires = "graph")]
    exact: bool,
    /// The graph that the index was built from; the reading options apply to it
    #[arg(long, value_name = "FILE", requires = "exact")]
    graph: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let index =
        LandmarkIndex::open(&args.index).with_context(|| args.index.display().to_string())?;
    let pairs = read_pairs(&args.pairs, index.labels())?;
    let distances = args.graph.as_ref().map(|path| {
        let file = args.reading.read(path)?;
        let exact = index.exact_labelled(&file.graph, &file.labels);
        anyhow::Ok(exact.with_context(|| path.display().to_string())?.distances(&pairs)?)
    });
    let distances = distances.transpose()?;
    let mut output = output::lock();
    for (at, (&(u, v), bounds)) in pairs.iter().zip(index.bounds_of(&pairs)?).enumerate() {
        let ends = [u, v].map(|node| index.labels().get(node));
        let distance = distances.as_ref().map(|distances| distances[at]);
        match json {
            true => write_json(&mut *output, ends, bounds, distance)?,
            false => write_text(&mut *output, ends, bounds, distance)?,
        }
    }
    Ok(())
}

fn write_json(
    output: &mut impl Write,
    [source, target]: [Label<'_>; 2],
    bounds: Option<Bounds>,
    distance: Option<Option<u32>>,
) -> io::Result<()> {
    let mut object = Object::new(output);
    object.field("source", format_args!("{source}"))?.field("target", format_args!("{target}"))?;
    object.field("reachable", bounds.is_some())?;
    object.field("lower", bounds.map(|bounds| bounds.lower))?;
    object.field("upper", bounds.map(|bounds| bounds.upper))?;
    distance.map(|distance| object.field("distance", distance)).transpose()?;
    object.end()
}

fn write_text(
    output: &mut impl Write,
    ends: [Label<'_>; 2],
    bounds: Option<Bounds>,
    distance: Option<Option<u32>>,
) -> io::Result<()> {
    let [source, target] = ends.map(output::legible);
    write!(output, "{source}\t{target}\t")?;
    match (bounds, distance.flatten().or(bounds.and_then(Bounds::distance))) {
        (None, _) => writeln!(output, "unreachable"),
        (_, Some(distance)) => writeln!(output, "{distance}"),
        (Some(Bounds { lower, upper }), None) => writeln!(output, "{lower} to {upper}"),
    }
}
