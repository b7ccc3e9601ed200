//! `graphsieve cliques`: maximum, heaviest and maximal cliques.

use std::io::Write;
use std::time::Instant;

use anyhow::ensure;
use graphsieve::clique::{CliqueSearch, MaximalCliques, Question, Shard};
use graphsieve::save::Checksum;

use crate::input::Input;
use crate::solving::{self, Job, Limits, limited};
use crate::{interrupt, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Find one maximum clique, which is quicker than all
    #[arg(long, conflicts_with_all = ["count", "maximal", "limit"])]
    one: bool,
    /// Count the cliques without listing them
    #[arg(long)]
    count: bool,
    /// List or count at most this many cliques
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Find one heaviest clique, by the file's node weights
    #[arg(long, conflicts_with_all = ["count", "maximal", "limit", "shard"])]
    weighted: bool,
    /// Ask only whether there is a clique of this size
    #[arg(long, value_name = "K")]
    #[arg(conflicts_with_all = ["count", "maximal", "limit", "shard", "weighted"])]
    has_size: Option<usize>,
    /// Consider only cliques with this node; may be repeated
    #[arg(long, value_name = "NODE", conflicts_with = "maximal")]
    containing: Vec<String>,
    /// A node of a known clique to start from; may be repeated
    #[arg(long, value_name = "NODE", conflicts_with = "maximal")]
    warm_start: Vec<String>,
    /// List every clique that no node extends (Bron–Kerbosch)
    #[arg(long)]
    maximal: bool,
    /// The least size of a maximal clique
    #[arg(long, value_name = "K", requires = "maximal")]
    min_size: Option<usize>,
    /// The greatest size of a maximal clique
    #[arg(long, value_name = "K", requires = "maximal")]
    max_size: Option<usize>,
    /// Search part I of N, counted from 1, and print JSON for `graphsieve merge`
    #[arg(long, value_name = "I/N", conflicts_with = "maximal")]
    shard: Option<Shard>,
    /// The size of a clique known to exist, which spares a shard the smaller ones
    #[arg(long, value_name = "K", requires = "shard")]
    lower_bound: Option<usize>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    interrupt::token();
    let opened = Instant::now();
    let json = json || args.shard.is_some();
    solving::each_graph(args.input.open()?, opened, json, |job, output| args.solve(job, output))
}

impl Args {
    fn solve(&self, job: &Job, output: impl Write + Send) -> anyhow::Result<()> {
        let (graph, observer) = (&job.file.graph, |progress| job.show(progress));
        if self.maximal {
            return self.maximal(
                job,
                limited!(MaximalCliques::new(graph), self.limits, &observer),
                output,
            );
        }
        let (required, known) =
            (job.nodes_named(&self.containing)?, job.nodes_named(&self.warm_start)?);
        let search = limited!(CliqueSearch::new(graph), self.limits, &observer).limit(self.limit);
        let search = search.containing(&required).and_then(|search| search.warm_start(&known));
        let search = search.map_err(|error| solving::named(error, &job.file.labels))?;

        if let Some(shard) = self.shard {
            self.shard(job, &search, shard.with_lower_bound(self.lower_bound.unwrap_or(0)), output)
        } else if let Some(size) = self.has_size {
            job.finish_decision(output, "clique", size, &search.has_size(size))
        } else if self.weighted {
            solving::with_weights!(job, weights => {
                job.finish_weighted(output, "clique", Some("cliques"), search.heaviest(weights))
            })
        } else if self.one {
            one(job, &search, output)
        } else {
            let mut list = job.list(output, self.list_key());
            let enumeration = match self.count {
                true => search.count_maximum(),
                false => search.for_each_maximum(|nodes| list.push(nodes)),
            };
            job.finish_enumeration(list, "clique", &enumeration)
        }
    }

    fn list_key(&self) -> Option<&'static str> {
        (!self.count).then_some("cliques")
    }

    fn maximal(
        &self,
        job: &Job,
        search: MaximalCliques,
        output: impl Write + Send,
    ) -> anyhow::Result<()> {
        let sizes = self.min_size.unwrap_or(0)..=self.max_size.unwrap_or(usize::MAX);
        ensure!(!sizes.is_empty(), "--min-size is greater than --max-size");
        let search = search.sizes(sizes).limit(self.limit);
        let mut list = job.list(output, self.list_key());
        let summary =
            if self.count { search.count() } else { search.for_each(|nodes| list.push(nodes)) };
        let by_size = summary.histogram.iter().enumerate().filter(|(_, count)| **count > 0);
        let by_size: std::collections::BTreeMap<_, _> = by_size.collect();
        let headline = || {
            let sizes: Vec<_> =
                by_size.iter().map(|(size, count)| format!("{size}: {count}")).collect();
            let (count, end) = (summary.count, output::reason(summary.status));
            let plural = output::plural(count.found());
            format!("{count} maximal clique{plural} ({end})\nby size: {}", sizes.join(", "))
        };
        job.finish(
            list,
            |object| {
                object.field("histogram", &by_size)?.field("count", summary.count.found())?;
                object.field("status", summary.status.as_str())
            },
            headline,
        )
    }

    fn shard(
        &self,
        job: &Job,
        search: &CliqueSearch,
        shard: Shard,
        output: impl Write + Send,
    ) -> anyhow::Result<()> {
        let mut list = job.list(output, self.list_key().filter(|_| !self.one));
        let result = match (self.one, self.count) {
            (true, _) => search.run_shard(shard, Question::One),
            (_, true) => search.run_shard(shard, Question::Count),
            _ => search.for_each_in_shard(shard, |nodes| list.push(nodes)),
        };
        // Results name nodes by label, so the labels must match too.
        let mut labels = Checksum::new();
        labels.update(&job.file.labels.to_bytes());
        job.finish(
            list,
            |object| {
                object
                    .field("shard", shard.to_string())?
                    .field("lower_bound", shard.lower_bound())?;
                object.field(
                    "fingerprint",
                    format!("{:x}", result.fingerprint ^ u64::from(labels.finalize())),
                )?;
                object
                    .nodes("best", &result.best, &job.file.labels)?
                    .field("size", result.best.len())?;
                object
                    .field("upper_bound", result.upper_bound)?
                    .field("shard_bound", result.shard_bound)?;
                object.field("count", result.count)?.field("status", result.status.as_str())
            },
            String::new,
        )
    }
}

fn one(job: &Job, search: &CliqueSearch, output: impl Write) -> anyhow::Result<()> {
    let (best, mut list) = (search.maximum(), job.list(output, Some("cliques")));
    _ = list.push(&best.nodes);
    job.finish(
        list,
        |object| {
            object.field("size", best.size())?.field("upper_bound", best.upper_bound)?;
            object.field("count", None::<u64>)?.field("status", best.status.as_str())
        },
        || solving::solution_headline("clique", &best),
    )
}
