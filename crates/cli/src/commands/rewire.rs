//! `graphsieve rewire`: the cascade graph, and whether it looks worth using.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use graphsieve::io::Writer;
use graphsieve::rewire::{
    Cascades, Connectivity, Diagnosis, LabelledGraph, Normalization, RewireError, Rewired, Rule,
    effective_resistance,
};
use graphsieve::{Graph, Labels};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use crate::input::{Input, read_pairs};
use crate::output;
use crate::paths::{check_outputs, table_separator};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// How cascades spread
    #[arg(long)]
    rule: RuleName,
    /// The file to write: .npz for arrays, and otherwise a table (.tsv or .csv, perhaps with .gz;
    /// - for standard output). Without it, only the diagnostics are printed
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The num_nodes of a .npz output, if your features have rows past the largest label
    #[arg(long, value_name = "N", requires = "output")]
    num_nodes: Option<i64>,
    /// Report the effective resistance, before and after, for a file with two labels on each line
    #[arg(long, value_name = "PAIRS")]
    resistance: Option<PathBuf>,
    /// Seeds the cascades
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum RuleName {
    /// Maximum adjacency search
    Mas,
    /// Threshold adjacency search
    Tas,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scaling {
    Raw,
    Global,
    Row,
}

/// The options of a rewiring, apart from its rule and seed.
#[derive(clap::Args)]
pub struct Settings {
    /// How many partners each node picks
    #[arg(short = 'k', long, value_name = "K", default_value_t = 5, help_heading = "Cascades")]
    partners: usize,
    /// How many neighbours start a cascade with their node
    #[arg(long, value_name = "B", default_value_t = 5, help_heading = "Cascades")]
    start_neighbors: usize,
    /// How often each node's neighbours are shuffled into start sets
    #[arg(long, value_name = "P", default_value_t = 5, help_heading = "Cascades")]
    permutations: usize,
    /// The budget of a cascade: new nodes for mas, pops for tas
    #[arg(long, value_name = "L", default_value_t = 10, help_heading = "Cascades")]
    length: usize,
    /// The thresholds of tas
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Cascades")]
    #[arg(default_value = "1,2,3,4,5")]
    thresholds: Vec<u32>,
    /// The chance that an activation is counted
    #[arg(long, value_name = "X", default_value_t = 1.0, help_heading = "Cascades")]
    probability: f64,
    /// Divide counts by nothing, by the largest of all, or by each node's largest
    #[arg(long, default_value = "raw", help_heading = "Cascades")]
    normalization: Scaling,
    /// Keep the original edges too
    #[arg(long, help_heading = "Cascades")]
    keep_original: bool,
    /// Add random edges until the result is connected
    #[arg(long, help_heading = "Cascades")]
    connect: bool,
}

impl Settings {
    /// Rewires a graph, with a progress bar on a terminal.
    pub fn rewire(&self, graph: &Graph, rule: RuleName, seed: u64) -> Result<Rewired, RewireError> {
        let bar = ProgressBar::new(graph.node_count() as u64);
        let show = |done: usize, _| bar.set_position(done as u64);
        let rule = match rule {
            RuleName::Mas => Rule::Mas,
            RuleName::Tas => Rule::Tas,
        };
        let rewired = Cascades::new(graph, rule)
            .partners(self.partners)
            .start_neighbors(self.start_neighbors)
            .permutations(self.permutations)
            .length(self.length)
            .thresholds(self.thresholds.iter().copied())
            .probability(self.probability)
            .normalization(match self.normalization {
                Scaling::Raw => Normalization::Raw,
                Scaling::Global => Normalization::Global,
                Scaling::Row => Normalization::Row,
            })
            .keep_original(self.keep_original)
            .connect(self.connect)
            .seed(seed)
            .progress(&show)
            .rewire();
        bar.finish_and_clear();
        rewired
    }
}

fn is_npz(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
}

fn read(input: &Input) -> anyhow::Result<(Graph, Labels, Option<Vec<u32>>)> {
    let path = input.path();
    if is_npz(path) {
        let (graph, classes) = LabelledGraph::read_classes(path, input.direction())
            .with_context(|| path.display().to_string())?;
        return Ok((graph, Labels::consecutive(0, classes.len()), Some(classes)));
    }
    let file = input.read()?;
    Ok((file.graph, file.labels, None))
}

fn write(args: &Args, path: &Path, rewired: &Rewired, labels: &Labels) -> anyhow::Result<()> {
    if path.as_os_str() == "-" {
        return rewired.write_tsv(&mut *output::lock(), labels).map_err(|error| match error {
            RewireError::Io(error) => error.into(),
            other => other.into(),
        });
    } else if !is_npz(path) {
        let (separator, graph) = (table_separator(path)?, rewired.graph());
        let isolated = graph.nodes().filter(|&node| graph.degree(node) == 0).count();
        if isolated > 0 {
            output::note(format_args!(
                "note: {isolated} nodes have no edge, and so no row; .npz keeps them"
            ));
        }
        return Ok(Writer::write_file(path, |file| rewired.write_table(file, labels, separator))?);
    }
    let mut arrays = rewired.to_arrays(labels)?;
    match args.num_nodes {
        Some(asked) if asked < arrays.num_nodes => {
            bail!("--num-nodes is {asked}, but the labels need {}", arrays.num_nodes)
        }
        asked => arrays.num_nodes = asked.unwrap_or(arrays.num_nodes),
    }
    Ok(arrays.save(path)?)
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let to_stdout = args.output.as_ref().is_some_and(|path| path.as_os_str() == "-");
    ensure!(!json || !to_stdout, "--json and -o - both need standard output");
    let to_arrays = args.output.as_ref().is_some_and(|path| is_npz(path));
    ensure!(args.num_nodes.is_none() || to_arrays, "--num-nodes is for a .npz output");
    if let Some(path) = args.output.as_ref().filter(|_| !to_stdout) {
        check_outputs([path], args.resistance.as_deref().into_iter().chain([args.input.path()]))?;
        if !to_arrays {
            table_separator(path)?;
        }
    }
    let start = Instant::now();
    let (graph, labels, classes) = read(&args.input)?;
    let pairs = args.resistance.as_ref().map(|path| read_pairs(path, &labels)).transpose()?;
    let read_seconds = start.elapsed().as_secs_f64();
    let rewired = args.settings.rewire(&graph, args.rule, args.seed)?;
    let solve_seconds = start.elapsed().as_secs_f64() - read_seconds;
    if let Some(path) = &args.output {
        let failed = || format!("{} was not written", path.display());
        write(args, path, &rewired, &labels).with_context(failed)?;
    }

    let (before, after) =
        (Connectivity::new(&graph), Connectivity::new(rewired.without_connectors()));
    let mut report = json!({
        "nodes": graph.node_count(),
        "edges": rewired.graph().edge_count(),
        "edges_before": before.edges,
        "connecting_edges": rewired.graph().edge_count() - after.edges,
        "mean_degree_before": before.mean_degree,
        "mean_degree_after": after.mean_degree,
        "components_before": before.components,
        "components_after": after.components,
        "read_seconds": read_seconds,
        "solve_seconds": solve_seconds,
    });
    if let Some(classes) = &classes {
        let diagnosis = Diagnosis::new(&graph, &rewired, classes)?;
        report["homophily_before"] = diagnosis.before.edge.into();
        report["homophily_after"] = diagnosis.after.edge.into();
        report["homophily_chance"] = diagnosis.before.chance.into();
        report["adjusted_homophily_before"] = diagnosis.before.adjusted.into();
        report["adjusted_homophily_after"] = diagnosis.after.adjusted.into();
        report["recall_holds"] = diagnosis.recall_holds.into();
        report["sparsity_holds"] = diagnosis.sparsity_holds.into();
    }
    if let Some(pairs) = &pairs {
        let before = effective_resistance(&graph, pairs)?;
        let after = effective_resistance(rewired.without_connectors(), pairs)?;
        let row = |(at, &(u, v)): (usize, &_)| {
            let [source, target] = [u, v].map(|node| labels.get(node).to_string());
            json!({"source": source, "target": target, "before": before[at], "after": after[at]})
        };
        report["resistances"] = pairs.iter().enumerate().map(row).collect();
    }
    match (json, to_stdout) {
        (true, _) => writeln!(output::lock(), "{report}")?,
        (_, true) => describe(&report, &mut io::stderr())?,
        _ => describe(&report, &mut *output::lock())?,
    }
    Ok(())
}

fn describe(report: &Value, output: &mut impl Write) -> io::Result<()> {
    let cell = |value: &Value, absent: &str| match value.as_f64() {
        Some(number) if value.is_f64() => format!("{number:.3}"),
        Some(_) => value.to_string(),
        None => absent.to_owned(),
    };
    let mut row = |name: &str, cells: [String; 2]| {
        writeln!(output, "{name:<28}{:>10}{:>10}", cells[0], cells[1])
    };
    row(&format!("{} nodes", report["nodes"]), ["original", "rewired"].map(Into::into))?;
    row("edges", ["edges_before", "edges"].map(|key| report[key].to_string()))?;
    for key in ["mean_degree", "components", "homophily", "adjusted_homophily"] {
        if let [Some(before), Some(after)] =
            ["before", "after"].map(|s| report.get(format!("{key}_{s}")))
        {
            row(&key.replace('_', " "), [before, after].map(|value| cell(value, "undefined")))?;
        }
    }
    for pair in report["resistances"].as_array().into_iter().flatten() {
        let name = format!("resistance {} {}", pair["source"], pair["target"]);
        row(&name, ["before", "after"].map(|side| cell(&pair[side], "infinite")))?;
    }
    if report["connecting_edges"] != 0 {
        let count = &report["connecting_edges"];
        writeln!(
            output,
            "{count} edges only connect the result; the other figures leave them out"
        )?;
    }
    if let Some(chance) = report.get("homophily_chance") {
        let answer = |key: &str| if report[key] == true { "yes" } else { "no" };
        writeln!(output, "homophily by chance: {}", cell(chance, "undefined"))?;
        writeln!(output, "no fewer edges within a class: {}", answer("recall_holds"))?;
        writeln!(output, "no more edges in all: {}", answer("sparsity_holds"))?;
    }
    Ok(())
}
