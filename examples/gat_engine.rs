//! Whether pruning helps the tuned engine: the time to count all maximum cliques without it, in
//! certified mode and in heuristic mode, features and inference included.
//!
//! `cargo run --release --example gat_engine -- [FOLDER [MODEL [PREFIX,...]]]`

#[path = "support/networks.rs"]
mod networks;
mod support;

use std::time::Duration;

use graphsieve::gat::PrunedSearch;
use graphsieve::{CliqueSearch, Status};
use networks::geometric_mean;
use support::{Result, timed};

const CAP: Duration = Duration::from_secs(10);

fn main() -> Result<()> {
    let (model, mut speed_ups) = (networks::model()?, Vec::new());
    println!("| Graph | Engine, s | Scoring, s | Certified, s | Heuristic, s | Cliques kept |");
    println!("|---|---|---|---|---|---|");
    networks::each(|name, graph| {
        let (truth, engine) = timed(|| CliqueSearch::new(graph).time_limit(CAP).count_maximum());
        if truth.status != Status::Optimal {
            println!("| {name} | >{engine:.0} | | | | |");
            return Ok(());
        }
        let (scores, scoring) = timed(|| model.scores(graph));
        let scores = scores?;
        let search = PrunedSearch::new(graph, &scores)?;
        let (proven, certified) = timed(|| search.certified().search.count_maximum());
        assert_eq!((proven.best.size(), proven.count), (truth.best.size(), truth.count));
        let (found, heuristic) = timed(|| search.count_heuristic());
        let kept = if found.clique.len() == truth.best.size() { found.found } else { 0 };
        let [certified, heuristic] = [certified, heuristic].map(|seconds| scoring + seconds);
        print!("| {name} | {engine:.4} | {scoring:.4} | {certified:.4} | {heuristic:.4} ");
        println!("| {kept} of {} |", truth.count);
        speed_ups.push([engine / certified, engine / heuristic]);
        Ok(())
    })?;
    for (at, mode) in ["certified", "heuristic"].into_iter().enumerate() {
        let ratios = || speed_ups.iter().map(|ratios| ratios[at]);
        let (usual, best) = (geometric_mean(ratios()), ratios().fold(0.0, f64::max));
        println!("{mode}: geometric mean {usual:.2}x, at most {best:.2}x");
    }
    Ok(())
}
