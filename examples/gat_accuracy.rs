//! How well a pruning model ranks nodes, beside every unlearned feature, and what heuristic mode
//! keeps, on the graphs with a clique of five nodes or more.
//!
//! `cargo run --release --example gat_accuracy -- [FOLDER [MODEL [PREFIX,...]]]`

#[path = "support/networks.rs"]
mod networks;
mod support;

use graphsieve::features::{Feature, node_features};
use graphsieve::gat::{PrunedSearch, Scores, excess, maximum_clique_members};
use graphsieve::{CancelToken, CliqueSearch, Graph};
use networks::{geometric_mean, median};
use support::Result;

/// The features that are also tried in the model's place in heuristic mode.
const RIVALS: [Feature; 3] = [Feature::Core, Feature::Truss, Feature::GreedyClique];

/// How one ranking does on one graph.
struct Outcome {
    excess: f64,
    /// Whether heuristic mode kept every maximum clique, and the share of nodes that it removed.
    pruning: Option<(bool, f64)>,
}

/// A feature as scores of up to ½, which the descent takes as a ranking and nothing more.
fn ranking(values: &[f32]) -> Result<Scores> {
    Ok(Scores::new(values.iter().map(|value| 0.01 + 0.49 * value).collect())?)
}

fn prune(graph: &Graph, scores: &Scores, truth: (usize, u64)) -> Result<(bool, f64)> {
    let found = PrunedSearch::new(graph, scores)?.count_heuristic();
    let kept = found.pruned.graph.node_count() as f64 / graph.node_count() as f64;
    Ok(((found.clique.len(), found.found) == truth, 1.0 - kept))
}

fn main() -> Result<()> {
    let (model, mut rows) = (networks::model()?, Vec::new());
    println!("| Network | Nodes | ω | Members | Excess | All kept | Nodes removed |");
    println!("|---|---|---|---|---|---|---|");
    networks::each(|name, graph| {
        let labels = maximum_clique_members(graph, None, &CancelToken::new());
        let (size, is_member) = labels.map_err(|status| status.to_string())?;
        if size < 5 {
            return Ok(());
        }
        let truth = (size, CliqueSearch::new(graph).count_maximum().count.found());
        let scores = model.scores(graph)?;
        let (all_kept, removed) = prune(graph, &scores, truth)?;
        let own = excess(scores.values(), &is_member);
        let members = is_member.iter().filter(|is_member| **is_member).count();
        print!("| {name} | {} | {size} | {members} | {own:.2} ", graph.node_count());
        println!("| {} | {:.1}% |", if all_kept { "yes" } else { "no" }, 100.0 * removed);

        let mut row = vec![Outcome { excess: own, pruning: Some((all_kept, removed)) }];
        let table = node_features(graph, &Feature::ALL);
        for (feature, column) in Feature::ALL.iter().zip(table.columns()) {
            let values = column.to_vec();
            let pruning = RIVALS.contains(feature).then(|| prune(graph, &ranking(&values)?, truth));
            row.push(Outcome {
                excess: excess(&values, &is_member),
                pruning: pruning.transpose()?,
            });
        }
        rows.push(row);
        Ok(())
    })?;

    println!("\n| Ranking | Excess | All kept, of {} | Median of nodes removed |", rows.len());
    println!("|---|---|---|---|");
    for (at, name) in ["the model"].into_iter().chain(Feature::ALL.map(Feature::name)).enumerate() {
        print!("| {name} | {:.2} ", geometric_mean(rows.iter().map(|row| row[at].excess)));
        let runs: Vec<_> = rows.iter().filter_map(|row| row[at].pruning).collect();
        let (kept, removed) = (runs.iter().filter(|run| run.0), runs.iter().map(|run| run.1));
        match runs.is_empty() {
            true => println!("| | |"),
            false => println!("| {} | {:.1}% |", kept.count(), 100.0 * median(removed)),
        }
    }
    Ok(())
}
