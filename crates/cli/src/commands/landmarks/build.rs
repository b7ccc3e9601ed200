//! `graphsieve landmarks build`: a distance index.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use graphsieve::Graph;
use graphsieve::landmark::{
    Distortion, DistortionReport, IndexBuilder, LandmarkError, LandmarkIndex, Selection,
    sample_distances,
};
use graphsieve::rewire::{Cascades, Rule};
use indicatif::{DecimalBytes, ProgressBar};
use serde_json::json;

use crate::input::Input;
use crate::paths::check_outputs;
use crate::{interrupt, output};

const LABELS_EXTENSION: &str = "labels.json";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The index to write
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    /// How to choose landmarks
    #[arg(long, default_value = "auto")]
    selection: Strategy,
    /// The number of landmarks [default: as many as the memory budget holds]
    #[arg(long, value_name = "D", conflicts_with_all = ["sets", "levels"])]
    dimension: Option<usize>,
    /// The most memory for the index, such as 500MB or 4GiB [default: 1 KB a node, at most 2 GB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Use sets of 1, 2, 4, ... landmarks, R of each size
    #[arg(long, value_name = "R")]
    sets: Option<usize>,
    /// The number of set sizes [default: up to about all nodes]
    #[arg(long, value_name = "N")]
    levels: Option<usize>,
    /// Also write the embedding, with a row for each node, and its labels to FILE.labels.json
    #[arg(long, value_name = "FILE.npy")]
    embedding: Option<PathBuf>,
    /// Report the error of the bounds on this many random pairs
    #[arg(long, value_name = "PAIRS", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    distortion: Option<u32>,
    /// The report counts the bounds within a factor 1 ± E
    #[arg(long, value_name = "E", default_value_t = 0.1, requires = "distortion")]
    epsilon: f64,
    /// Seeds the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Strategy {
    Auto,
    Uniform,
    Degree,
    Pagerank,
    Closeness,
    Betweenness,
    /// How often cascades reach the node
    Cascade,
}

fn size(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a size such as 500MB, 1.5GB or 4GiB";
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1e3f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix);
    let number = number.trim().parse::<f64>().ok().filter(|&number| number >= 0.0);
    Ok((number.ok_or(EXPECTED)? * base.powi(power.ok_or(EXPECTED)? as i32)) as u64)
}

impl Args {
    fn selection(&self, graph: &Graph) -> anyhow::Result<Selection> {
        Ok(match self.selection {
            Strategy::Auto => Selection::Auto,
            Strategy::Uniform => Selection::Uniform,
            Strategy::Degree => Selection::Degree,
            Strategy::Pagerank => Selection::PageRank,
            Strategy::Closeness => Selection::Closeness,
            Strategy::Betweenness => Selection::Betweenness,
            Strategy::Cascade => {
                let cascades = Cascades::new(graph, Rule::Tas).seed(self.seed);
                Selection::Scores(cascades.counts()?.frequencies())
            }
        })
    }

    fn save(&self, index: &LandmarkIndex) -> anyhow::Result<()> {
        let failed = |path: &PathBuf| format!("{} was not written", path.display());
        index.save(&self.output).with_context(|| failed(&self.output))?;
        let Some(path) = &self.embedding else { return Ok(()) };
        index.save_embedding(path).with_context(|| failed(path))?;
        let path = path.with_extension(LABELS_EXTENSION);
        let labels: Vec<_> = index.labels().iter().map(|label| label.to_string()).collect();
        graphsieve::save::write_atomically(&path, |file| {
            serde_json::to_writer(file, &labels).map_err(io::Error::from)
        })
        .with_context(|| failed(&path))
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let labels = args.embedding.as_ref().map(|path| path.with_extension(LABELS_EXTENSION));
    check_outputs(
        [&args.output].into_iter().chain(&args.embedding).chain(&labels),
        [args.input.path()],
    )?;
    ensure!(args.epsilon >= 0.0, "--epsilon must not be negative");
    let start = Instant::now();
    let file = args.input.read()?;
    let read_seconds = start.elapsed().as_secs_f64();
    let selection = args.selection(&file.graph)?;

    let bar = ProgressBar::no_length();
    let show = |done: usize, columns: usize| {
        bar.set_length(columns as u64);
        bar.set_position(done as u64);
    };
    let mut builder = IndexBuilder::new(&file.graph).labels(&file.labels).selection(selection);
    builder = args.dimension.into_iter().fold(builder, IndexBuilder::dimension);
    builder = args.memory.into_iter().fold(builder, IndexBuilder::memory_budget);
    builder = args.sets.into_iter().fold(builder, IndexBuilder::sets);
    builder = args.levels.into_iter().fold(builder, IndexBuilder::levels);
    // Holding the output lets a save that has begun finish before Ctrl-C ends the process.
    let mut output = output::lock();
    let built = builder.seed(args.seed).cancel(interrupt::token()).progress(&show).build();
    bar.finish_and_clear();
    if let Err(LandmarkError::Cancelled) = built {
        output::note("interrupted; nothing was written");
        return Ok(());
    }
    let index = built?;
    let build_seconds = start.elapsed().as_secs_f64() - read_seconds;
    args.save(&index)?;
    drop(output);

    let known = args.distortion.map(|n| sample_distances(&file.graph, n as usize, args.seed));
    let report = known.map(|known| index.distortion(&known?, args.epsilon)).transpose()?;
    output = output::lock();
    if json {
        let mut summary = json!({
            "nodes": index.node_count(),
            "dimension": index.dimension(),
            "bytes": index.bytes(),
            "read_seconds": read_seconds,
            "build_seconds": build_seconds,
        });
        if let Some(DistortionReport { lower, upper }) = report {
            summary["distortion"] = json!({"lower": as_json(lower), "upper": as_json(upper)});
        }
        return Ok(writeln!(output, "{summary}")?);
    }
    let (nodes, dimension, size) =
        (index.node_count(), index.dimension(), DecimalBytes(index.bytes()));
    let path = args.output.display();
    writeln!(
        output,
        "{path}: {nodes} nodes, dimension {dimension}, {size}, built in {build_seconds:.3} s"
    )?;
    for (name, bound) in report.iter().flat_map(|r| [("lower", r.lower), ("upper", r.upper)]) {
        writeln!(
            output,
            "{name} bound: mean error {:.2}%, mean squared error {:.3}, {:.1}% of pairs within 1 ± {}",
            100.0 * bound.mean_relative_error,
            bound.mean_squared_error,
            100.0 * bound.within_epsilon,
            args.epsilon,
        )?;
    }
    Ok(())
}

fn as_json(bound: Distortion) -> serde_json::Value {
    json!({
        "pairs": bound.pairs,
        "mean_error": bound.mean_error,
        "mean_relative_error": bound.mean_relative_error,
        "mean_squared_error": bound.mean_squared_error,
        "within_epsilon": bound.within_epsilon,
        "exact": bound.exact,
    })
}
