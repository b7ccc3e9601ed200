//! Reproduces Davila's experiments on estimating the stability number with a CNN.
//!
//!     cargo run --release --example cnn_published -- [--quick] [protocol] [no-pooling] [timing]
//!
//! If no part is named, all three run. `--features ilp` adds the ILP to the timing.
//! The plots go to `target/plots`.

mod support;

use std::path::Path;

use graphsieve::Graph;
use graphsieve::cnn::{
    DatasetBuilder, Design, Estimator, Labeller, RandomGraphs, Trained, Training,
};
use graphsieve::nn::Epoch;
use graphsieve::nn::candle::Device;
use graphsieve::nn::metrics::{Regression, mean};
use graphsieve::stable::improve_stable_set;
use support::plot::{Axis, Mark, Plot};
use support::{Result, timed};

const PARTS: [&str; 3] = ["protocol", "no-pooling", "timing"];

fn main() -> Result<()> {
    let (asked, is_quick) = support::arguments();
    let (training_graphs, timed_graphs) = if is_quick { (20, 1) } else { (2000, 20) };
    if let Some(unknown) = asked.iter().find(|part| !PARTS.contains(&part.as_str())) {
        return Err(format!("{unknown} is not one of {PARTS:?}").into());
    }
    let wants = |part: &str| asked.is_empty() || asked.iter().any(|asked| asked == part);
    let plots = Path::new("target/plots");
    if wants("protocol") {
        let runs = (1..=3).map(|seed| train(Design::published(), training_graphs, seed));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        println!(
            "\nmean test MAE of three seeds: {:.3}",
            mean(runs.iter().map(|run| run.test.mae))
        );
        plot_learning(&runs[0], "Learning curves", &plots.join("cnn-learning.svg"))?;
        plot_predictions(&runs[0], &plots.join("cnn-predictions.svg"))?;
    }
    if wants("no-pooling") {
        let run = train(Design { pool: false, ..Design::published() }, training_graphs, 1)?;
        plot_learning(&run, "Learning curves without pooling", &plots.join("cnn-no-pooling.svg"))?;
    }
    if wants("timing") {
        compare_methods(timed_graphs, &plots.join("cnn-timing.svg"))?;
    }
    Ok(())
}

/// The protocol: graphs G(n, p) with n in 10–64, labelled exactly.
fn train(design: Design, count: usize, seed: u64) -> Result<Trained> {
    println!("\nseed {seed}, {} pooling", if design.pool { "with" } else { "without" });
    let graphs = RandomGraphs::uniform(10..=64, seed)?;
    let data = DatasetBuilder::new(design).labeller(Labeller::Exact).generate(&graphs, count)?;
    println!("epoch  training MSE  validation MSE  validation MAE  seconds");
    let run = Training::new(&data).seed(seed).run(|epoch| {
        let Epoch { number, training_loss, validation, seconds } = epoch;
        if let Some(scores) = validation {
            let (mse, mae) = (scores.loss, scores.metrics["mae"]);
            println!("{number:5}{training_loss:14.3}{mse:16.3}{mae:16.3}{seconds:9.2}");
        }
    })?;
    let Regression { mse, mae, rmse, r_squared, mean_interval: (low, high), .. } = run.test;
    println!("test: MSE {mse:.3}, MAE {mae:.3}, RMSE {rmse:.3}, R² {r_squared:.3}");
    println!("95% interval of the mean prediction: {low:.2} to {high:.2}");
    Ok(run)
}

fn plot_learning(run: &Trained, title: &str, path: &Path) -> Result<()> {
    let epochs = || run.history.epochs.iter().map(|epoch| (epoch.number as f64, epoch));
    let validation = epochs().filter_map(|(x, epoch)| Some((x, epoch.validation.as_ref()?.loss)));
    Plot::new(title, Axis::linear("epoch"), Axis::log("mean squared error"))
        .add("training", Mark::Line, epochs().map(|(x, epoch)| (x, epoch.training_loss)))
        .add("validation", Mark::Line, validation)
        .save(path)
}

fn plot_predictions(run: &Trained, path: &Path) -> Result<()> {
    let largest = run.test_pairs.iter().map(|pair| pair.1).fold(0.0, f64::max);
    let (x, y) = (Axis::linear("stability number"), Axis::linear("predicted"));
    Plot::new("The published network on its test graphs", x, y)
        .add("test graph", Mark::Dots, run.test_pairs.iter().map(|&(guess, truth)| (truth, guess)))
        .add("no error", Mark::Reference, [(0.0, 0.0), (largest, largest)])
        .save(path)
}

/// A way to find the stability number, up to the size at which it takes too long.
struct Method<'a> {
    name: &'a str,
    max_nodes: usize,
    solve: &'a dyn Fn(&Graph) -> Result<f64>,
}

/// Times each method one graph at a time, on the same graphs G(n, p) with p uniform.
fn compare_methods(count: usize, path: &Path) -> Result<()> {
    const EXACT_NODES: usize = 200;
    let shipped = Estimator::shipped(&Device::Cpu)?;
    let label = |labeller: Labeller, graph: &Graph| Ok(labeller.label(graph)?.size as f64);
    let raw = |graph: &Graph| Ok(shipped.estimate(graph)?.raw_estimate);
    let local = |graph: &Graph| Ok(improve_stable_set(graph, 500, 0).len() as f64);
    let methods = [
        Method {
            name: "exact search",
            max_nodes: EXACT_NODES,
            solve: &|g| label(Labeller::Exact, g),
        },
        Method { name: "CNN", max_nodes: 256, solve: &raw },
        Method { name: "local search", max_nodes: 256, solve: &local },
        #[cfg(feature = "ilp")]
        Method { name: "ILP", max_nodes: 64, solve: &|g| label(Labeller::Ilp, g) },
    ];
    println!("\n    n   time a graph, and MAE");
    let mut curves = vec![Vec::new(); methods.len()];
    for n in [10, 20, 30, 40, 50, 64, 96, 128, 160, 200, 256] {
        let sequence = RandomGraphs::uniform(n..=n, 100)?;
        let graphs = (0..count).map(|index| Ok(sequence.graph(index)?));
        let graphs = graphs.collect::<Result<Vec<_>>>()?;
        let referee = if n <= EXACT_NODES { Labeller::Exact } else { Labeller::THOROUGH };
        let truths = graphs.iter().map(|graph| label(referee, graph));
        let truths = truths.collect::<Result<Vec<_>>>()?;
        print!("{n:5}");
        for (method, curve) in methods.iter().zip(&mut curves).filter(|(m, _)| n <= m.max_nodes) {
            let solve_all = || graphs.iter().map(method.solve).collect::<Result<Vec<_>>>();
            let (found, mut seconds) = timed(solve_all);
            // A short run is at the scheduler's mercy, so it gets the best of several.
            for _ in 0..((0.3 / seconds) as usize).min(20) {
                seconds = seconds.min(timed(solve_all).1);
            }
            let error = Regression::of(found?.into_iter().zip(truths.iter().copied())).mae;
            let milliseconds = 1e3 * seconds / count as f64;
            print!("   {}: {milliseconds:8.4} ms, {error:.2}", method.name);
            curve.push((n as f64, milliseconds));
        }
        println!();
    }
    let (x, y) = (Axis::linear("nodes"), Axis::log("milliseconds a graph"));
    let mut plot = Plot::new("Mean time on G(n, p), p uniform", x, y);
    for (method, curve) in methods.iter().zip(curves) {
        plot.add(method.name, Mark::Line, curve);
    }
    plot.save(path)
}
