//! `graphsieve prune`: maximum cliques, after a network has scored the nodes.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use graphsieve::gat::{HeuristicCliques, Model, PrunedSearch, Scores, safe_reduction};
use graphsieve::io::{Format, Writer};
use graphsieve::{Budget, Count, Labels, Mapped, Node};
use serde::Serializer;

use super::train::{DeviceChoice, load_model};
use crate::input::Input;
use crate::paths::check_outputs;
use crate::solving::{self, Job, Limits, Listing, limited};
use crate::{interrupt, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A file from `train gat` [default: the built-in model]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Stop after the pruned graph, which may lack maximum cliques
    #[arg(long)]
    heuristic: bool,
    /// Keep the nodes that score at least this [default: descend until the answer settles]
    #[arg(long, value_name = "SCORE", value_parser = score, allow_negative_numbers = true)]
    threshold: Option<f32>,
    /// Also print the scores
    #[arg(long)]
    scores: bool,
    /// Count the cliques without listing them
    #[arg(long)]
    count: bool,
    /// List or count at most this many cliques
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Write the kept graph here. Without --heuristic, it holds every maximum clique
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    device: DeviceChoice,
}

fn score(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|x| (0.0..=1.0).contains(x)).ok_or("expected a number from 0 to 1")
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    interrupt::token();
    let device = args.device.open()?;
    let model = match &args.model {
        Some(path) => load_model(path, &device, Model::load)?,
        None => Model::shipped(&device)?,
    };
    let opened = Instant::now();
    let Some(path) = &args.output else {
        return solving::each_graph(args.input.open()?, opened, json, |job, output| {
            args.solve(&model, job, output).map(drop)
        });
    };
    check_outputs([path], args.model.as_deref().into_iter().chain([args.input.path()]))?;
    let name = path.display();
    let format = Format::from_path(path)
        .with_context(|| format!("{name}: the extension names no format; try .txt or .clq"))?;
    let (file, mut output) = (args.input.read()?, output::lock());
    let kept = args.solve(&model, &Job::new(&file, json, opened.elapsed()), &mut *output)?;
    if interrupt::happened() {
        return Ok(());
    }
    if format != Format::EdgeList && !json {
        output::note(format_args!(
            "note: {format} renumbers the nodes; --json lists them as `kept`"
        ));
    }
    let labels = Labels::from_texts(kept.id_map().iter().map(|&v| file.labels.get(v).to_string()));
    let weights = file.weights.as_ref().map(|weights| weights.select(kept.id_map()));
    let writer =
        weights.iter().fold(Writer::new(&kept).labels(&labels).format(format), Writer::weights);
    writer.write(path).with_context(|| format!("cannot write {name}"))
}

impl Args {
    /// Prints the answer, and returns the graph that holds it.
    fn solve(
        &self,
        model: &Model,
        job: &Job,
        output: impl Write + Send,
    ) -> anyhow::Result<Mapped<Node>> {
        let (graph, labels) = (&job.file.graph, &job.file.labels);
        let budget = Budget::start(self.limits.time_limit, Some(interrupt::token()));
        // Scoring may take half the time, so that the search always has some.
        let first_half = budget.at_most(self.limits.time_limit.map(|limit| limit / 2));
        let scores = model.scores_within(graph, &first_half)?;
        let ranking = match &scores {
            Some(scores) => scores,
            None => {
                output::note("note: scoring did not finish, so every node counts as scoring 1");
                &Scores::new(vec![1.0; graph.node_count()])?
            }
        };
        let observer = |progress| job.show(progress);
        let search = limited!(PrunedSearch::new(graph, ranking)?, self.limits, &observer);
        let search = search.time_limit(budget.remaining()).limit(self.limit);
        let search = self.threshold.into_iter().try_fold(search, PrunedSearch::threshold)?;

        let mut list = job.list(output, (!self.count).then_some("cliques"));
        let (found, enumeration);
        let (mut listing, pruned) = if self.heuristic {
            found = match self.count {
                true => search.count_heuristic(),
                false => search.for_each_heuristic(|nodes| list.push(nodes)),
            };
            let HeuristicCliques { ref clique, upper_bound, status, .. } = found;
            let count = Count::AtLeast(found.found);
            (
                Listing { best: clique, upper_bound, size_status: status, count, status },
                found.pruned,
            )
        } else {
            let certified = search.certified();
            enumeration = match self.count {
                true => certified.search.count_maximum(),
                false => certified.search.for_each_maximum(|nodes| list.push(nodes)),
            };
            (Listing::from(&enumeration), certified.pruned)
        };
        listing.list_best_if_none(&mut list);
        let (threshold, above) = (pruned.threshold, pruned.graph.node_count());
        let kept =
            if self.heuristic { pruned.graph } else { safe_reduction(graph, listing.best.len()) };
        let (nodes, edges) = (kept.node_count(), kept.edge_count());
        job.finish(
            list,
            |object| {
                listing.write_fields(object)?.field("nodes_kept", nodes)?.field("edges_kept", edges)?;
                object.field("threshold", threshold)?.field("nodes_above_threshold", above)?;
                if self.output.is_some() {
                    object.nodes("kept", kept.id_map(), labels)?;
                }
                if self.scores {
                    write_scores(object.key("scores")?, scores.as_ref(), labels)?;
                }
                Ok(object)
            },
            || {
                let shown = scores.as_ref().filter(|_| self.scores);
                format!(
                    "{above} nodes score {threshold:.3} or more; kept {nodes} nodes and {edges} edges\n{}{}",
                    listing.headline("clique"),
                    shown.map(|scores| top_scores(scores, labels)).unwrap_or_default()
                )
            },
        )?;
        Ok(kept)
    }
}

fn write_scores(output: impl Write, scores: Option<&Scores>, labels: &Labels) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::new(output);
    Ok(match scores {
        Some(scores) => {
            serializer.collect_map(labels.iter().map(|name| name.to_string()).zip(scores.values()))
        }
        None => serializer.serialize_none(),
    }?)
}

fn top_scores(scores: &Scores, labels: &Labels) -> String {
    let mut ranked: Vec<(Node, &f32)> = (0..).zip(scores.values()).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    let shown = ranked.iter().take(output::SETS_SHOWN);
    let shown: Vec<_> = shown.map(|&(v, score)| format!("{} {score:.3}", labels.get(v))).collect();
    format!("\nhighest scores (--json lists them all): {}", shown.join(", "))
}
