//! `graphsieve stable`: maximum stable sets and minimum vertex covers.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::ensure;
use clap::ValueEnum;
use graphsieve::io::Graphs;
use graphsieve::stable::{StableSearch, VertexCover};
use graphsieve::{Labels, Node, Solution, Status};

use super::stable_stream;
use crate::input::Input;
use crate::interrupt;
use crate::output::{self, Object};
use crate::solving::{self, Job, Limits, limited};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// How to solve
    #[arg(long, default_value = "auto")]
    pub(super) method: Method,
    /// Print only how many graphs have each stability number
    #[arg(long, group = "question")]
    pub(super) histogram: bool,
    /// List all maximum stable sets
    #[arg(long, group = "question")]
    all: bool,
    /// Count the maximum stable sets
    #[arg(long, group = "question")]
    count: bool,
    /// List or count at most this many sets
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Ask only whether there is a stable set of this size
    #[arg(long, value_name = "K", group = "question")]
    has_size: Option<usize>,
    /// Print a minimum vertex cover: the nodes outside the stable set
    #[arg(long, group = "question", alias = "vertex-cover")]
    cover: bool,
    /// Find a heaviest stable set, by the file's node weights; needs an ilp method
    #[arg(long, group = "question")]
    weighted: bool,
    #[command(flatten)]
    pub(super) limits: Limits,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// Reductions and search, chosen for the graph
    Auto,
    /// An integer program with clique constraints, reductions and a warm start
    Ilp,
    /// The textbook integer program, with one constraint an edge
    IlpEdges,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let is_search = args.method == Method::Auto;
    let lists = args.all || args.count;
    ensure!(
        is_search || cfg!(feature = "ilp"),
        "this build has no ILP solver; install graphsieve-cli again with `--features ilp`, which \
         needs cmake, a C++ compiler and libclang"
    );
    ensure!(
        is_search || !(lists || args.has_size.is_some()),
        "--all, --count and --has-size need --method auto"
    );
    ensure!(!is_search || !args.weighted, "--weighted needs --method ilp");
    ensure!(lists || args.limit.is_none(), "--limit needs --all or --count");

    interrupt::token();
    let opened = Instant::now();
    let graphs = args.input.open()?;
    let asks_for_one_set = !(lists || args.cover || args.weighted || args.has_size.is_some());
    if args.histogram || (asks_for_one_set && matches!(graphs, Graphs::Stream(_))) {
        return stable_stream::run(args, graphs, json);
    }
    solving::each_graph(graphs, opened, json, |job, output| args.answer(job, output))
}

/// The JSON fields of one stable set.
pub(super) fn write_fields<'o, W: Write>(
    object: &'o mut Object<W>,
    nodes: &[Node],
    upper_bound: usize,
    status: Status,
    labels: &Labels,
) -> io::Result<&'o mut Object<W>> {
    object.nodes("nodes", nodes, labels)?.field("size", nodes.len())?;
    object.field("upper_bound", upper_bound)?.field("status", status.as_str())
}

impl Args {
    pub(super) fn maximum(&self, search: &StableSearch) -> anyhow::Result<Solution> {
        #[cfg(feature = "ilp")]
        if let Some(formulation) = self.method.formulation() {
            return Ok(search.ilp(formulation)?);
        }
        Ok(search.maximum())
    }

    fn answer(&self, job: &Job, output: impl Write + Send) -> anyhow::Result<()> {
        let (graph, labels, observer) =
            (&job.file.graph, &job.file.labels, |progress| job.show(progress));
        let search = limited!(StableSearch::new(graph), self.limits, &observer).limit(self.limit);
        if self.all || self.count {
            let mut list = job.list(output, self.all.then_some("sets"));
            let enumeration = match self.all {
                true => search.for_each_maximum(|nodes| list.push(nodes))?,
                false => search.count_maximum()?,
            };
            return job.finish_enumeration(list, "stable set", &enumeration);
        }
        if let Some(size) = self.has_size {
            return job.finish_decision(output, "stable set", size, &search.has_size(size));
        }
        #[cfg(feature = "ilp")]
        if let Some(formulation) = self.method.formulation().filter(|_| self.weighted) {
            return solving::with_weights!(job, weights => {
                job.finish_weighted(output, "stable set", None, search.heaviest_by_ilp(weights, formulation))
            });
        }

        let best = self.maximum(&search)?;
        if !self.cover {
            return job.finish(
                job.single(output, &best.nodes),
                |object| write_fields(object, &best.nodes, best.upper_bound, best.status, labels),
                || solving::solution_headline("stable set", &best),
            );
        }
        let VertexCover { nodes, lower_bound, status, .. } =
            VertexCover::complementing(graph, &best);
        job.finish(
            job.single(output, &nodes),
            |object| {
                object.nodes("nodes", &nodes, labels)?.field("size", nodes.len())?;
                object.field("lower_bound", lower_bound)?.field("status", status.as_str())
            },
            || {
                format!(
                    "a vertex cover of size {}, {}",
                    nodes.len(),
                    output::proof(status, format!("at least {lower_bound}"))
                )
            },
        )
    }
}

#[cfg(feature = "ilp")]
impl Method {
    fn formulation(self) -> Option<graphsieve::stable::Formulation> {
        use graphsieve::stable::Formulation;
        match self {
            Self::Auto => None,
            Self::Ilp => Some(Formulation::Cliques),
            Self::IlpEdges => Some(Formulation::Edges),
        }
    }
}
