//! Trains the distance surrogate on random graphs of up to 100 nodes, and tries it on graphs up to
//! 32 times larger and on any real networks, beside breadth-first search and a constant guess.
//!
//! `cargo run --release --example surrogate_transfer -- [--quick] [gcn|sage|gin|gat [NETWORK...]]`

mod support;

use std::path::Path;

use graphsieve::gnn::surrogate::{Design, Embedder, Surrogate, Training, random_graphs};
use graphsieve::landmark::{KnownDistance, UNREACHABLE, nearest_source, sample_distances};
use graphsieve::nn::metrics::{Regression, mean, variance};
use graphsieve::{Graph, generate, io};
use support::plot::{Axis, Mark, Plot};
use support::{Result, timed};

const SIZES: [usize; 6] = [100, 200, 400, 800, 1600, 3200];
const DRAWS: u64 = 3;
const PAIRS: usize = 4000;
/// The constant and the calibration are fitted to this many other pairs.
const FITTING_PAIRS: usize = 100;
const COLUMNS: &str = "| Surrogate | BFS, same sets | BFS, calibrated | Constant | Above the truth \
                       | Surrogate, ms | BFS, ms |";

/// Four squared errors, the percentage of estimates above the truth, and two times.
type Figures = [f64; 7];

fn measure(surrogate: &Surrogate, graph: &Graph, seed: u64) -> Result<Figures> {
    let (embedding, surrogate_seconds) = timed(|| Embedder::new(surrogate).seed(seed).embed(graph));
    let embedding = embedding?;
    let (columns, search_seconds) = timed(|| -> Result<Vec<Vec<u32>>> {
        embedding.sets().iter().map(|set| Ok(nearest_source(graph, set)?.distances)).collect()
    });
    let columns = columns?;
    let lower_bound = |&KnownDistance { pair: (u, v), .. }: &KnownDistance| {
        let reached = columns.iter().filter(|column| column[u as usize] != UNREACHABLE);
        let gaps = reached.map(|column| column[u as usize].abs_diff(column[v as usize]));
        f64::from(gaps.fold(1, u32::max))
    };

    let fitting = sample_distances(graph, FITTING_PAIRS, !seed)?;
    let (bounds, truths): (Vec<f64>, Vec<f64>) =
        fitting.iter().map(|pair| (lower_bound(pair), f64::from(pair.distance))).unzip();
    let (centre, constant) = (mean(bounds.iter().copied()), mean(truths.iter().copied()));
    let covariance = mean(bounds.iter().zip(&truths).map(|(x, y)| (x - centre) * (y - constant)));
    let slope = covariance / variance(&bounds).max(f64::MIN_POSITIVE);

    let mut rows = Vec::new();
    for pair in sample_distances(graph, PAIRS, seed)? {
        let estimate =
            embedding.estimate(pair.pair.0, pair.pair.1)?.ok_or("a sampled pair is connected")?;
        let bound = lower_bound(&pair);
        let guesses = [estimate.hops.into(), bound, constant + slope * (bound - centre), constant];
        rows.push((guesses, f64::from(pair.distance)));
    }
    let [own, exact, calibrated, flat] =
        std::array::from_fn(|at| Regression::of(rows.iter().map(|row| (row.0[at], row.1))).mse);
    let above = 100.0 * mean(rows.iter().map(|row| f64::from(row.0[0] > row.1)));
    Ok([own, exact, calibrated, flat, above, 1e3 * surrogate_seconds, 1e3 * search_seconds])
}

/// Prints and returns the means over a few draws.
fn report(name: &str, measure: impl Fn(u64) -> Result<Figures>) -> Result<Figures> {
    let draws = (1..=DRAWS).map(measure).collect::<Result<Vec<_>>>()?;
    let means: Figures = std::array::from_fn(|at| mean(draws.iter().map(|figures| figures[at])));
    let [own, exact, calibrated, flat, above, own_time, search_time] = means;
    print!("| {name} | {own:.2} | {exact:.2} | {calibrated:.2} | {flat:.2} | {above:.1}% ");
    println!("| {own_time:.1} | {search_time:.3} |");
    Ok(means)
}

fn main() -> Result<()> {
    let (arguments, is_quick) = support::arguments();
    let (graph_count, sizes) = if is_quick { (12, &SIZES[..2]) } else { (300, &SIZES[..]) };
    let mut arguments = arguments.into_iter();
    let layer = arguments.next().map_or(Ok(Design::default().layer), |name| name.parse())?;
    let (mut curves, mut latest) = (Vec::new(), None);
    for degree in [3.0, 4.0, 5.0, 6.0] {
        let graphs = random_graphs(graph_count, 50..=100, &[degree], 0)?;
        let design = Design { layer, ..Design::default() };
        let trained = Training::new(&graphs).design(design).run(|_| {})?;
        let Regression { mse, r_squared, .. } = trained.test;
        println!("\nλ = {degree}: {layer} imitates BFS with MSE {mse:.3} and R² {r_squared:.3}\n");
        println!("| Nodes {COLUMNS}\n{}|", "|---".repeat(8));
        let at_size = |&nodes: &usize| {
            let graph = |seed| generate::gnp(nodes, degree / nodes as f64, seed);
            report(&nodes.to_string(), |seed| measure(&trained.model, &graph(seed)?, seed))
        };
        curves.push((degree, sizes.iter().map(at_size).collect::<Result<Vec<_>>>()?));
        latest = Some(trained.model);
    }

    let surrogate = latest.ok_or("no model was trained")?;
    for (at, path) in arguments.enumerate() {
        if at == 0 {
            println!("\nThe model for λ = 6\n\n| Network {COLUMNS}\n{}|", "|---".repeat(8));
        }
        let (graph, name) = (io::read(&path)?.graph, Path::new(&path).file_prefix());
        let name = name.unwrap_or_default().to_string_lossy();
        report(&name, |seed| measure(&surrogate, &graph, seed))?;
    }

    let nodes = || Axis::log("nodes");
    let curve = |rows: &[Figures], at: usize| -> Vec<(f64, f64)> {
        sizes.iter().zip(rows).map(|(&nodes, figures)| (nodes as f64, figures[at])).collect()
    };
    let mut errors = Plot::new("Error after transfer", nodes(), Axis::log("mean squared error"));
    let mut times = Plot::new("Time to embed", nodes(), Axis::log("milliseconds"));
    let mut above = Plot::new("Estimates above the truth", nodes(), Axis::linear("% of pairs"));
    for (degree, rows) in &curves {
        above.add(&format!("λ = {degree}"), Mark::Line, curve(rows, 4));
    }
    for (degree, rows) in [&curves[0], &curves[3]] {
        for (name, error, time) in
            [("surrogate", 0, Some(5)), ("BFS", 1, Some(6)), ("constant", 3, None)]
        {
            let name = format!("{name}, λ = {degree}");
            errors.add(&name, Mark::Line, curve(rows, error));
            time.map(|time| times.add(&name, Mark::Line, curve(rows, time)));
        }
    }
    errors.save(Path::new("target/plots/surrogate-error.svg"))?;
    times.save(Path::new("target/plots/surrogate-time.svg"))?;
    above.save(Path::new("target/plots/surrogate-above.svg"))
}
