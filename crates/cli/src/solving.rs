//! What the solving commands share: their limits, the progress bar, timing, and the loop over graphs.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use graphsieve::io::{GraphFile, Graphs};
use graphsieve::{
    Count, Decision, Enumeration, Labels, Node, Progress, SearchError, SimdLevel, Solution, Status,
    WeightedSolution,
};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::interrupt;
use crate::output::{self, Object, SetList};

#[derive(clap::Args)]
pub struct Limits {
    /// Stop after this long on each graph, with the best answer so far and a proven bound
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub time_limit: Option<Duration>,
    /// Seeds the local search. It can change the time taken, but no proven result
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Use no instructions beyond portable, avx2 or avx512
    #[arg(long, value_name = "LEVEL", default_value_t = SimdLevel::best())]
    pub simd: SimdLevel,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds that is not negative")
}

/// Applies [`Limits`], Ctrl-C and a job's progress bar to any of the library's searches.
macro_rules! limited {
    ($search:expr, $limits:expr, $observer:expr) => {
        $search
            .time_limit($limits.time_limit)
            .seed($limits.seed)
            .simd($limits.simd)
            .cancel($crate::interrupt::token())
            .progress($observer)
    };
}
pub(crate) use limited;

/// Evaluates `$body` with the job's node weights, whichever type they have.
macro_rules! with_weights {
    ($job:expr, $weights:ident => $body:expr) => {
        match &$job.file.weights {
            Some(graphsieve::io::NodeWeights::Integer($weights)) => $body,
            Some(graphsieve::io::NodeWeights::Real($weights)) => $body,
            None => {
                $crate::output::note("note: the file has no node weights, so each node weighs 1");
                let $weights = &vec![1u64; $job.file.graph.node_count()];
                $body
            }
        }
    };
}
pub(crate) use with_weights;

/// One graph being solved.
pub struct Job<'a> {
    pub file: &'a GraphFile,
    pub json: bool,
    read_time: Duration,
    started: Instant,
    bar: OnceLock<ProgressBar>,
}

impl<'a> Job<'a> {
    pub fn new(file: &'a GraphFile, json: bool, read_time: Duration) -> Self {
        Self { file, json, read_time, started: Instant::now(), bar: OnceLock::new() }
    }

    /// Draws the bounds, once the work has lasted long enough for a person to wonder.
    pub fn show(&self, progress: Progress) {
        let shares_screen = self.json && progress.found > 0 && io::stdout().is_terminal();
        if self.started.elapsed() < Duration::from_millis(250) || shares_screen {
            return self.clear_bar();
        }
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template("{elapsed_precise} [{bar:24}] {msg}");
            let style = style.expect("the template is valid").progress_chars("=> ");
            ProgressBar::new(1000).with_elapsed(self.started.elapsed()).with_style(style)
        });
        let Progress { lower_bound, upper_bound, found, stats, .. } = progress;
        let listed = if found > 0 { format!(", {found} found") } else { String::new() };
        bar.set_position((1000.0 * lower_bound / upper_bound) as u64);
        bar.set_message(format!(
            "best {lower_bound}, at most {upper_bound}{listed}, {} branches",
            stats.branches
        ));
    }

    fn clear_bar(&self) {
        if let Some(bar) = self.bar.get().filter(|bar| !bar.is_finished()) {
            bar.finish_and_clear();
        }
    }

    pub fn list<W: Write>(&self, output: W, key: Option<&'a str>) -> SetList<'a, W> {
        SetList::new(output, self.json, key, &self.file.labels)
    }

    /// Ends an answer, adding the times to it.
    pub fn finish<W: Write>(
        &self,
        list: SetList<W>,
        fields: impl FnOnce(&mut Object<W>) -> io::Result<&mut Object<W>>,
        headline: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        let (read, solve) = (self.read_time.as_secs_f64(), self.started.elapsed().as_secs_f64());
        self.clear_bar();
        let graph = &self.file.graph;
        let with_times = |object: &mut Object<W>| {
            fields(object)?.field("read_seconds", read)?.field("solve_seconds", solve).map(drop)
        };
        let with_sizes = || {
            let (nodes, edges) = (graph.node_count(), graph.edge_count());
            format!(
                "{nodes} nodes, {edges} edges; read in {read:.3} s, solved in {solve:.3} s\n{}",
                headline()
            )
        };
        Ok(list.finish(with_times, with_sizes)?)
    }

    /// Ends a listing or count of all largest sets, each of which is a `noun`.
    pub fn finish_enumeration<W: Write>(
        &self,
        mut list: SetList<W>,
        noun: &str,
        enumeration: &Enumeration,
    ) -> anyhow::Result<()> {
        let mut listing = Listing::from(enumeration);
        listing.list_best_if_none(&mut list);
        self.finish(list, |object| listing.write_fields(object), || listing.headline(noun))
    }

    /// Prints a heaviest set: in JSON as the only entry of `list_key`, or else as `nodes`.
    pub fn finish_weighted<Total: Serialize + Display + Copy>(
        &self,
        output: impl Write,
        noun: &str,
        list_key: Option<&'a str>,
        best: Result<WeightedSolution<Total>, SearchError>,
    ) -> anyhow::Result<()> {
        let labels = &self.file.labels;
        let WeightedSolution { nodes, weight, upper_bound, status, .. } =
            best.map_err(|error| named(error, labels))?;
        let mut list = self.list(output, list_key.or((!self.json).then_some("nodes")));
        _ = list.push(&nodes);
        self.finish(
            list,
            |object| {
                if list_key.is_none() {
                    object.nodes("nodes", &nodes, labels)?;
                }
                object.field("size", nodes.len())?.field("weight", weight)?;
                object.field("upper_bound", upper_bound)?.field("status", status.as_str())
            },
            || {
                format!(
                    "a {noun} of weight {weight}, {}",
                    output::proof(status, format!("at most {upper_bound}"))
                )
            },
        )
    }

    /// Prints the answer to "is there a `noun` of this size?".
    pub fn finish_decision(
        &self,
        output: impl Write,
        noun: &str,
        size: usize,
        decision: &Decision,
    ) -> anyhow::Result<()> {
        let (exists, nodes, status) = match decision {
            Decision::Yes(nodes) => (Some(true), &nodes[..], Status::Optimal),
            Decision::No => (Some(false), &[][..], Status::Optimal),
            Decision::Unknown(status) => (None, &[][..], *status),
        };
        let headline = || match exists {
            Some(true) => format!("yes, there is a {noun} of size {size}"),
            Some(false) => format!("no, there is no {noun} of size {size} (proven)"),
            None => format!("unknown ({})", output::reason(status)),
        };
        self.finish(
            self.single(output, nodes),
            |object| {
                object
                    .field("exists", exists)?
                    .nodes("nodes", nodes, &self.file.labels)?
                    .field("status", status.as_str())
            },
            headline,
        )
    }

    /// A list that shows `nodes` to a person, and leaves the JSON field to the caller.
    pub fn single<W: Write>(&self, output: W, nodes: &[Node]) -> SetList<'a, W> {
        let mut list = self.list(output, (!self.json).then_some("nodes"));
        _ = list.push(nodes);
        list
    }

    pub fn nodes_named(&self, names: &[String]) -> anyhow::Result<Vec<Node>> {
        let find = |name: &String| {
            self.file.labels.node(name).with_context(|| format!("no node is called {name:?}"))
        };
        names.iter().map(find).collect()
    }
}

/// How a listing or count of largest sets ended.
pub struct Listing<'a> {
    pub best: &'a [Node],
    pub upper_bound: usize,
    /// Whether no set is larger than `best`, and if that is not proven, why.
    pub size_status: Status,
    pub count: Count,
    pub status: Status,
}

impl<'a> From<&'a Enumeration> for Listing<'a> {
    fn from(enumeration: &'a Enumeration) -> Self {
        let &Enumeration { ref best, count, status, .. } = enumeration;
        Self {
            best: &best.nodes,
            upper_bound: best.upper_bound,
            size_status: best.status,
            count,
            status,
        }
    }
}

impl Listing<'_> {
    /// A search that was stopped before it listed anything still shows its best set.
    pub fn list_best_if_none(&mut self, list: &mut SetList<impl Write>) {
        let is_unlisted = self.count == Count::AtLeast(0) && self.status != Status::Truncated;
        if is_unlisted && !self.best.is_empty() {
            _ = list.push(self.best);
            self.count = Count::AtLeast(1);
        }
    }

    pub fn write_fields<'o, W: Write>(
        &self,
        object: &'o mut Object<W>,
    ) -> io::Result<&'o mut Object<W>> {
        object.field("size", self.best.len())?.field("upper_bound", self.upper_bound)?;
        object.field("count", self.count.found())?.field("status", self.status.as_str())
    }

    pub fn headline(&self, noun: &str) -> String {
        let (size, count) = (self.best.len(), self.count);
        if self.size_status == Status::Optimal {
            let plural = if count.found() == 1 { "" } else { "s" };
            let end = count.exact().map_or(output::reason(self.status), |_| "proven");
            return format!("{count} maximum {noun}{plural} of size {size} ({end})");
        }
        let sets = if count.found() > 1 { format!("{count} {noun}s") } else { format!("a {noun}") };
        let proof = output::proof(self.size_status, format!("at most {}", self.upper_bound));
        format!("{sets} of size {size}, {proof}")
    }
}

pub fn solution_headline(noun: &str, best: &Solution) -> String {
    format!(
        "a {noun} of size {}, {}",
        best.size(),
        output::proof(best.status, format!("at most {}", best.upper_bound))
    )
}

/// The error, with the file's labels in place of node ids.
pub fn named(error: SearchError, labels: &Labels) -> anyhow::Error {
    let name = |node| labels.get(node).to_string();
    match error {
        SearchError::RepeatedNode(node) => anyhow!("{:?} is listed twice", name(node)),
        SearchError::NotAClique(u, v) => {
            anyhow!("{:?} and {:?} are not joined, so no clique has both", name(u), name(v))
        }
        SearchError::InvalidWeight { node, weight } => {
            anyhow!(
                "node {:?} has the weight {weight}, but weights must be finite and not negative",
                name(node)
            )
        }
        other => other.into(),
    }
}

/// Solves each graph in turn. `opened` is when reading began.
pub fn each_graph(
    graphs: Graphs,
    mut opened: Instant,
    json: bool,
    mut solve: impl FnMut(&Job, &mut BufWriter<Stdout>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for file in graphs {
        let file = file?;
        solve(&Job::new(&file, json, opened.elapsed()), &mut output::lock())?;
        if interrupt::happened() {
            break;
        }
        opened = Instant::now();
    }
    Ok(())
}
