//! Whether cascade rewiring helps: every classifier on the original, MAS and TAS graphs.
//!
//! `cargo run --release --example rewiring_accuracy -- [FOLDER [DATA.npz ...]]`
//!
//! Without files it uses small generated data sets. Each result is added to `FOLDER/accuracy.tsv`
//! as it comes, and a later run trains only what that file lacks. Remove it to start afresh.

#[path = "support/communities.rs"]
mod communities;
mod support;

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use communities::communities;
use graphsieve::gnn::classify::{Classifier, Model};
use graphsieve::nn::metrics::{Regression, mean, variance};
use graphsieve::rewire::{Connectivity, Homophily, LabelledGraph, Rewired, Rule, rewire};
use ndarray::{Array1, Array2, Axis as ArrayAxis};
use support::plot::{Axis, Mark, Plot};
use support::{Result, timed};

const RULES: [(&str, Rule); 2] = [("MAS", Rule::Mas), ("TAS", Rule::Tas)];

/// Test accuracies that outlive the run.
struct Ledger {
    known: HashMap<String, f64>,
    file: File,
}

impl Ledger {
    fn open(path: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path)?;
        let entry = |line: &str| {
            let (key, rest) = line.split_once("\taccuracy\t")?;
            Some((key.to_owned(), rest.split_once('\t')?.0.parse().ok()?))
        };
        Ok(Self { known: std::fs::read_to_string(path)?.lines().filter_map(entry).collect(), file })
    }

    /// The percentage of test nodes that a model gets right, in each split.
    fn score(
        &mut self,
        cell: &str,
        data: &LabelledGraph,
        graph: &Rewired,
        model: Model,
    ) -> Result<Vec<f64>> {
        let classifier = Classifier::new(data, graph, model.settings())?;
        let score = |(index, split)| {
            let key = format!("{cell}\t{model}\t{index}");
            if let Some(&accuracy) = self.known.get(&key) {
                return Ok(accuracy);
            }
            let (fit, seconds) = timed(|| classifier.fit(split));
            let accuracy = 100.0 * fit?.test_accuracy;
            writeln!(self.file, "{key}\taccuracy\t{accuracy}\tseconds\t{seconds:.2}")?;
            Ok(accuracy)
        };
        data.splits.iter().enumerate().map(score).collect()
    }
}

/// One data set on one graph.
struct Row {
    /// The edge homophily, the mean degree, and the share of nodes in the largest component.
    causes: [f64; 3],
    /// The mean over the graph models.
    accuracy: f64,
    over_mlp: f64,
}

fn compare(name: &str, data: &LabelledGraph, ledger: &mut Ledger) -> Result<Vec<Row>> {
    let original = ("original", Rewired::unchanged(data.graph.clone()));
    let floor = ledger.score(&format!("{name}\tnone"), data, &original.1, Model::Mlp)?;
    let rewired = RULES.map(|(kind, rule)| (kind, rewire(&data.graph, rule)));
    let cell = |scores: &[f64]| {
        print!(" {:.1} ± {:.1} |", mean(scores.iter().copied()), variance(scores).sqrt());
        std::io::stdout().flush()
    };
    let mut rows = Vec::new();
    for (kind, graph) in [original].iter().chain(&rewired) {
        let homophily = Homophily::new(graph.graph(), &data.classes)?.edge;
        let Connectivity { mean_degree, components, .. } = Connectivity::new(graph.graph());
        print!("| {name} | {kind} | {homophily:.3} | {mean_degree:.1} | {components} |");
        cell(&floor)?;
        let mut all = Vec::new();
        for model in Model::ALL.into_iter().filter(|&model| model != Model::Mlp) {
            let scores = ledger.score(&format!("{name}\t{kind}"), data, graph, model)?;
            cell(&scores)?;
            all.extend(scores);
        }
        println!();
        let largest = graph.graph().components().iter().map(<[_]>::len).max().unwrap_or(0);
        let causes = [homophily, mean_degree, largest as f64 / data.classes.len() as f64];
        let accuracy = mean(all);
        rows.push(Row { causes, accuracy, over_mlp: accuracy - mean(floor.iter().copied()) });
    }
    Ok(rows)
}

/// Least squares on standardised causes, by coordinate descent.
fn regress(name: &str, rows: &[Row], outcome: fn(&Row) -> f64) {
    let mut causes = Array2::from(rows.iter().map(|row| row.causes).collect::<Vec<_>>());
    for mut cause in causes.axis_iter_mut(ArrayAxis(1)) {
        let (centre, spread) = (mean(cause.iter().copied()), cause.std(0.0).max(1e-12));
        cause.mapv_inplace(|value| (value - centre) / spread);
    }
    let truth: Array1<f64> = rows.iter().map(outcome).collect();
    let (mut residuals, mut slopes) = (&truth - mean(truth.iter().copied()), [0.0; 3]);
    for at in (0..3).cycle().take(30_000) {
        let step = causes.column(at).dot(&residuals) / rows.len() as f64;
        slopes[at] += step;
        residuals.scaled_add(-step, &causes.column(at));
    }
    let fit = Regression::of((&truth - &residuals).into_iter().zip(truth)).r_squared;
    println!("| {name} | {:+.1} | {:+.1} | {:+.1} | {fit:.2} |", slopes[0], slopes[1], slopes[2]);
}

/// The original's mean degree, and what rewiring adds to its homophily.
fn gain(data: &LabelledGraph, rule: Rule) -> Result<(f64, f64)> {
    let homophily = |graph| Homophily::new(graph, &data.classes).map(|found| found.edge);
    let rewired = rewire(&data.graph, rule);
    let gain = homophily(rewired.graph())? - homophily(&data.graph)?;
    Ok((Connectivity::new(&data.graph).mean_degree, gain))
}

fn plot_gains(sets: &[(String, LabelledGraph)], path: &Path) -> Result<()> {
    let (x, y) = (Axis::log("mean degree"), Axis::linear("rewired − original homophily"));
    let mut plot = Plot::new("Gain in homophily against degree", x, y);
    for (kind, rule) in RULES {
        let gains = sets.iter().map(|(_, data)| gain(data, rule));
        plot.add(&format!("{kind}, data sets"), Mark::Dots, gains.collect::<Result<Vec<_>>>()?);
        for homophily in [0.1, 0.7] {
            let degrees = [2.0, 4.0, 8.0, 16.0, 32.0, 64.0].into_iter();
            let gains = degrees.map(|degree| gain(&communities(1000, degree, homophily)?, rule));
            let gains = gains.collect::<Result<Vec<_>>>()?;
            plot.add(&format!("{kind}, blocks of {homophily}"), Mark::Line, gains);
        }
    }
    plot.add("no change", Mark::Reference, [(2.0, 0.0), (64.0, 0.0)]);
    plot.save(path)
}

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let folder = arguments.next().unwrap_or("target/plots".into());
    let mut sets = Vec::new();
    for path in arguments {
        let data = LabelledGraph::read(&path).map_err(|e| format!("{}: {e}", path.display()))?;
        sets.push((path.file_stem().unwrap_or_default().display().to_string(), data));
    }
    if sets.is_empty() {
        for (degree, homophily) in [(4.0, 0.8), (16.0, 0.6), (8.0, 0.1)] {
            let name = format!("blocks of degree {degree}");
            sets.push((name, communities(240, degree, homophily)?));
        }
    }
    std::fs::create_dir_all(&folder)?;
    let (mut ledger, mut rows) = (Ledger::open(&folder.join("accuracy.tsv"))?, Vec::new());

    let models = Model::ALL.map(Model::name).join(" | ");
    println!("| Data | Graph | Homophily | Degree | Components | {models} |");
    println!("{}|", "|---".repeat(5 + Model::ALL.len()));
    for (name, data) in &sets {
        rows.extend(compare(name, data, &mut ledger)?);
    }
    println!(
        "\nPoints for one standard deviation of each cause, over these {} rows:\n",
        rows.len()
    );
    println!("| Outcome | Homophily | Degree | Largest component | R² |\n{}|", "|---".repeat(5));
    regress("Mean accuracy of the graph models", &rows, |row| row.accuracy);
    regress("The same, less the MLP's", &rows, |row| row.over_mlp);
    plot_gains(&sets, &folder.join("homophily-gain.svg"))
}
