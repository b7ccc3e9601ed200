//! The published experiment: cliques kept, nodes and edges removed, and the speed-up of
//! Bron–Kerbosch, on whole networks and on their innermost cores. It adds the speed-up end to end,
//! with the model and with core numbers in its place.
//!
//! `cargo run --release --example gat_published -- [FOLDER [MODEL [PREFIX,...]]]`

#[path = "support/networks.rs"]
mod networks;
mod support;

use std::path::Path;
use std::time::Duration;

use graphsieve::gat::{Model, Pruned, Scores, descend, safe_reduction};
use graphsieve::nn::metrics::mean;
use graphsieve::{CliqueSearch, Graph, MaximalCliques, Status};
use networks::{core_scores, geometric_mean, median};
use support::plot::{Axis, Mark, Plot};
use support::{Result, timed};

/// A run of Bron–Kerbosch stops here, and its time is then a lower bound.
const CAP: Duration = Duration::from_secs(60);
const SHARES_REMOVED: [f64; 10] = [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99];

/// The size and number of a graph's largest cliques.
type Largest = (usize, u64);

/// Goes through all maximal cliques, and gives `None` at the cap.
fn bron_kerbosch(graph: &Graph) -> Option<Largest> {
    let summary = MaximalCliques::new(graph).time_limit(CAP).count();
    let largest = summary.histogram.into_iter().enumerate().next_back().unwrap_or_default();
    (summary.status == Status::Optimal).then_some(largest)
}

fn largest(graph: &Graph) -> Largest {
    let listing = CliqueSearch::new(graph).count_maximum();
    (listing.best.size(), listing.count.found())
}

/// 0 if the size fell.
fn share_kept(found: Largest, truth: Largest) -> f64 {
    if found.0 == truth.0 { found.1 as f64 / truth.1 as f64 } else { 0.0 }
}

/// Scores, then descends with Bron–Kerbosch as the solver.
struct Pipeline {
    pruned: Pruned,
    kept: f64,
    last_step_seconds: f64,
    seconds: f64,
    /// The share of cliques kept at each of [`SHARES_REMOVED`].
    curve: Vec<f64>,
}

impl Pipeline {
    fn run(graph: &Graph, truth: Largest, score: impl FnOnce() -> Result<Scores>) -> Result<Self> {
        let (scores, scoring_seconds) = timed(score);
        let (scores, mut last_step) = (scores?, (None, 0.0));
        let (pruned, seconds) = timed(|| {
            descend(graph, &scores, |pruned| {
                last_step = timed(|| bron_kerbosch(&pruned.graph));
                last_step.0
            })
        });
        let mut rising: Vec<u32> = graph.nodes().collect();
        rising
            .sort_by(|&u, &v| scores.values()[u as usize].total_cmp(&scores.values()[v as usize]));
        let kept_without = |share: &f64| {
            let rest = graph.induced(&rising[(share * rising.len() as f64) as usize..])?;
            Ok(share_kept(largest(&rest), truth))
        };
        Ok(Self {
            pruned: pruned?,
            kept: last_step.0.map_or(0.0, |found| share_kept(found, truth)),
            last_step_seconds: last_step.1,
            seconds: scoring_seconds + seconds,
            curve: SHARES_REMOVED.iter().map(kept_without).collect::<Result<_>>()?,
        })
    }
}

struct Row {
    name: String,
    removed: [f64; 2],
    unpruned_seconds: f64,
    is_capped: bool,
    model: Pipeline,
    cores: Pipeline,
}

impl Row {
    fn measure(name: &str, graph: &Graph, truth: Largest, model: &Model) -> Result<Self> {
        let (unpruned, unpruned_seconds) = timed(|| bron_kerbosch(graph));
        let model = Pipeline::run(graph, truth, || Ok(model.scores(graph)?))?;
        let removed = [Graph::node_count, Graph::edge_count]
            .map(|count| 100.0 * (1.0 - count(&model.pruned.graph) as f64 / count(graph) as f64));
        let cores = Pipeline::run(graph, truth, || core_scores(graph))?;
        let (name, is_capped) = (name.to_owned(), unpruned.is_none());
        Ok(Self { name, removed, unpruned_seconds, is_capped, model, cores })
    }

    /// Of the solver alone, end to end, and end to end with core numbers.
    fn speed_ups(&self) -> [f64; 3] {
        let pruned = [self.model.last_step_seconds, self.model.seconds, self.cores.seconds];
        pruned.map(|seconds| self.unpruned_seconds / seconds)
    }
}

fn print_table(title: &str, rows: &[Row]) {
    println!("\n{title}\n");
    print!("| Network | Cliques kept | Nodes removed | Edges removed | Unpruned, s ");
    println!("| Solver alone | End to end | Core numbers: kept | End to end |");
    println!("|---|---|---|---|---|---|---|---|---|");
    for row in rows {
        let ([nodes, edges], [alone, whole, cores]) = (row.removed, row.speed_ups());
        let over = if row.is_capped { ">" } else { "" };
        print!("| {} | {:.0}% | {nodes:.1}% | {edges:.1}% ", row.name, 100.0 * row.model.kept);
        print!("| {over}{:.4} | {alone:.1}x | {whole:.2}x ", row.unpruned_seconds);
        println!("| {:.0}% | {cores:.2}x |", 100.0 * row.cores.kept);
    }
    let complete = || rows.iter().filter(|row| row.model.kept == 1.0);
    let faster = complete().filter(|row| row.speed_ups()[0] > 1.5).count();
    print!("\nall cliques kept on {} of {}, ", complete().count(), rows.len());
    println!("with the solver over 1.5 times faster on {faster}");
    let [nodes, edges] = [0, 1].map(|at| median(rows.iter().map(|row| row.removed[at])));
    println!("median removed: {nodes:.1}% of nodes, {edges:.1}% of edges");
    for (at, name) in ["solver alone", "end to end", "with core numbers"].into_iter().enumerate() {
        let ratios = || rows.iter().map(|row| row.speed_ups()[at]);
        let (usual, best) = (geometric_mean(ratios()), ratios().fold(0.0, f64::max));
        println!("{name}: geometric mean {usual:.2}x, at most {best:.1}x");
    }
}

fn main() -> Result<()> {
    let model = networks::model()?;
    let (mut whole, mut innermost, mut harmless_cuts) = (Vec::new(), Vec::new(), 0);
    networks::each(|name, graph| {
        let truth = largest(graph);
        if truth.0 >= 5 {
            whole.push(Row::measure(name, graph, truth, &model)?);
            let core = safe_reduction(graph, graph.degeneracy().max_core() + 1);
            harmless_cuts += usize::from(largest(&core) == truth);
            innermost.push(Row::measure(name, &core, largest(&core), &model)?);
        }
        Ok(())
    })?;
    print_table("Whole networks", &whole);
    print_table("Innermost cores, against their own maximum cliques", &innermost);
    println!("the innermost core itself keeps all cliques on {harmless_cuts} of {}", whole.len());

    let (x, y) = (Axis::linear("nodes removed, %"), Axis::linear("maximum cliques kept, mean %"));
    let mut plot = Plot::new("Cliques kept against nodes removed", x, y);
    for (name, rows) in [("whole", &whole), ("innermost core", &innermost)] {
        let curve = |pipeline: fn(&Row) -> &Pipeline| {
            let kept = move |at: usize| mean(rows.iter().map(|row| pipeline(row).curve[at]));
            (0..SHARES_REMOVED.len()).map(move |at| (100.0 * SHARES_REMOVED[at], 100.0 * kept(at)))
        };
        plot.add(&format!("model, {name}"), Mark::Line, curve(|row| &row.model));
        if name == "whole" {
            plot.add("core numbers, whole", Mark::Line, curve(|row| &row.cores));
        }
    }
    plot.save(Path::new("target/plots/pruning-kept.svg"))
}
