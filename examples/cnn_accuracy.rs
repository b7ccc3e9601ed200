//! Scores the shipped estimator on graphs that it never saw, beside two baselines.
//!
//!     cargo run --release --example cnn_accuracy -- [--quick] [MODEL]

mod support;

use graphsieve::Graph;
use graphsieve::cnn::{
    DatasetBuilder, Design, Estimate, Estimator, Family, Labeller, RandomGraphs, Training,
};
use graphsieve::nn::candle::Device;
use graphsieve::nn::metrics::{Regression, mean};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use support::Result;

/// The shipped model was trained from seed 1.
const FRESH_SEED: u64 = 2718;

fn main() -> Result<()> {
    let (arguments, is_quick) = support::arguments();
    let scaled = |count: usize| if is_quick { count / 200 } else { count };
    let model = match arguments.first() {
        Some(path) => Estimator::load(path, &Device::Cpu)?,
        None => Estimator::shipped(&Device::Cpu)?,
    };
    for (nodes, count) in [(10..=64, scaled(4000)), (65..=256, scaled(2000))] {
        println!("\n{count} graphs G(n, p), n in {nodes:?}");
        let (graphs, truths) = labelled(&RandomGraphs::uniform(nodes.clone(), FRESH_SEED)?, count)?;
        // The regression learns from G(n, p) of these sizes alone, which favours it.
        let own_graphs = RandomGraphs::uniform(nodes, 1)?;
        let data =
            DatasetBuilder::new(Design::size_only()).generate(&own_graphs, scaled(10_000))?;
        let regression = Training::new(&data).epochs(60).run(|_| {})?.model;
        let estimates = model.estimate_all(&graphs)?;
        let shuffled = model.estimate_all(&shuffled(&graphs)?)?;
        println!("{:28}{:>8}{:>10}{:>9}", "", "MAE", "relative", "R²");
        let rows: [(&str, &[Estimate], Reading); 6] = [
            ("regression on n and m", &regression.estimate_all(&graphs)?, RAW),
            ("greedy (lower_bound)", &estimates, GREEDY),
            ("raw_estimate", &estimates, RAW),
            ("raw_estimate, shuffled", &shuffled, RAW),
            ("estimate", &estimates, FINAL),
            ("estimate, shuffled", &shuffled, FINAL),
        ];
        for (name, estimates, reading) in rows {
            let Regression { mae, relative_error, r_squared, .. } =
                score(estimates, &truths, reading);
            println!("{name:28}{mae:8.3}{:9.2}%{r_squared:9.4}", 100.0 * relative_error);
        }
        println!("interval: {}", intervals(&estimates, &truths));
        println!("interval, shuffled: {}", intervals(&shuffled, &truths));
    }

    println!("\nMAE on {} graphs of each family, n in 65..=256", scaled(200));
    for family in Family::ALL {
        let sequence = RandomGraphs::new(&[family], 65..=256, FRESH_SEED + 1)?;
        print!("{:18}", format!("{family:?}"));
        let (graphs, truths) = labelled(&sequence, scaled(200))?;
        let estimates = model.estimate_all(&graphs)?;
        let [greedy, raw, last] = [GREEDY, RAW, FINAL].map(|r| score(&estimates, &truths, r));
        println!(
            "{:18}greedy {:.2}, raw {:.2} ({:.1}%), estimate {:.2}; interval: {}",
            "",
            greedy.mae,
            raw.mae,
            100.0 * raw.relative_error,
            last.mae,
            intervals(&estimates, &truths)
        );
    }
    Ok(())
}

type Reading = fn(&Estimate) -> f64;
const GREEDY: Reading = |estimate| estimate.lower_bound as f64;
const RAW: Reading = |estimate| estimate.raw_estimate;
const FINAL: Reading = |estimate| estimate.estimate as f64;

fn score(estimates: &[Estimate], truths: &[usize], reading: Reading) -> Regression {
    Regression::of(estimates.iter().map(reading).zip(truths.iter().map(|&truth| truth as f64)))
}

fn intervals(estimates: &[Estimate], truths: &[usize]) -> String {
    let ranges = || estimates.iter().map(|estimate| estimate.interval);
    let hits = ranges().zip(truths).map(|((low, high), truth)| (low..=high).contains(truth));
    let width = mean(ranges().map(|(low, high)| (high - low) as f64));
    format!("covers {:.1}%, mean width {width:.2}", 100.0 * mean(hits.map(f64::from)))
}

fn labelled(sequence: &RandomGraphs, count: usize) -> Result<(Vec<Graph>, Vec<usize>)> {
    let graphs = (0..count).map(|index| Ok(sequence.graph(index)?)).collect::<Result<Vec<_>>>()?;
    let labels = graphs.par_iter().map(|graph| Labeller::THOROUGH.label(graph));
    let labels = labels.collect::<std::result::Result<Vec<_>, _>>()?;
    println!("({} labels proven)", labels.iter().filter(|label| label.is_proven).count());
    Ok((graphs, labels.iter().map(|label| label.size).collect()))
}

fn shuffled(graphs: &[Graph]) -> Result<Vec<Graph>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let shuffle = |graph: &Graph| {
        let mut ids: Vec<_> = graph.nodes().collect();
        ids.shuffle(&mut random);
        let edges = graph.edges().map(|(u, v)| (ids[u as usize], ids[v as usize]));
        Ok(Graph::from_edges(ids.len(), edges)?)
    };
    graphs.iter().map(shuffle).collect()
}
