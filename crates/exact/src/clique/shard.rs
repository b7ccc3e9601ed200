//! One search cut into parts for separate machines, and the merging of their results.
//!
//! All shards compute the same order of the nodes. A clique belongs to the shard that a hash of its
//! last two nodes in that order names. There are as many such pairs as edges, so the parts even out.

use std::fmt;
use std::ops::ControlFlow;
use std::str::FromStr;

use graphsieve_graph::{Node, Status};
use xxhash_rust::xxh3::xxh3_64;

use super::query::{CliqueSearch, Request};
use crate::Count;
use crate::stream::{Callback, collect_sorted};

/// One of several disjoint parts of a search, numbered from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    total: u32,
    lower_bound: usize,
}

impl Shard {
    /// Part `index` of `total`, where `1 <= index <= total`.
    pub fn new(index: u32, total: u32) -> Result<Self, ShardError> {
        if !(1..=total).contains(&index) {
            return Err(ShardError::Invalid(format!("{index}/{total}")));
        }
        Ok(Self { index, total, lower_bound: 0 })
    }

    /// Skips cliques of fewer than `size` nodes, because one of that size is known to exist.
    /// If none does, merging says so.
    pub fn with_lower_bound(self, size: usize) -> Self {
        Self { lower_bound: size, ..self }
    }

    /// The size given to [`Shard::with_lower_bound`], or 0.
    pub fn lower_bound(self) -> usize {
        self.lower_bound
    }

    /// Which part this is, from 1.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts there are.
    pub fn total(self) -> u32 {
        self.total
    }

    /// Whether the search may go on from `clique`, given that it could from all but its last node.
    #[inline(always)]
    pub(crate) fn reaches(self, clique: &[Node]) -> bool {
        let &[first, second] = clique else { return true };
        let pair = u64::from(first) << 32 | u64::from(second);
        xxh3_64(&pair.to_le_bytes()) % u64::from(self.total) == u64::from(self.index - 1)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.total)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let parts = text.split_once('/');
        let numbers = parts.and_then(|(index, total)| index.parse().ok().zip(total.parse().ok()));
        let (index, total) = numbers.ok_or_else(|| ShardError::Invalid(text.to_owned()))?;
        Self::new(index, total)
    }
}

/// Why a shard is invalid, or results cannot be merged.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShardError {
    /// The text or the numbers name no shard.
    #[error("{0} is not a shard: expected I/N with I from 1 to N")]
    Invalid(String),
    /// Nothing was given to merge.
    #[error("there are no shard results to merge")]
    Empty,
    /// One part has no result.
    #[error("shard {0} is missing")]
    Missing(Shard),
    /// One part has two results.
    #[error("shard {0} is given twice")]
    Repeated(Shard),
    /// A result does not belong with the first one.
    #[error(
        "shard {0} is foreign: its graph, question, number of shards or version of graphsieve \
         differs from that of shard {1}"
    )]
    Foreign(Shard, Shard),
    /// No clique reaches the lower bound that a shard was given, so it may have skipped answers.
    #[error(
        "the lower bound {0} is false: no clique is that large; run the shards with a smaller one"
    )]
    FalseLowerBound(usize),
}

/// What a shard is asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// One largest clique.
    One,
    /// The number of largest cliques.
    Count,
    /// Every largest clique.
    All,
}

/// What one shard found. It proves nothing about the graph until it is merged.
///
/// `Name` is what nodes are called. The fields are public so that a result can travel in any format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShardResult<Name = Node> {
    /// The part that was searched.
    pub shard: Shard,
    /// Equal for the shards of one search, and different otherwise.
    pub fingerprint: u64,
    /// The largest clique seen, which may lie in another part.
    pub best: Vec<Name>,
    /// No clique of the whole graph is larger.
    pub upper_bound: usize,
    /// No clique of this part is larger.
    pub shard_bound: usize,
    /// Whether this part was finished.
    pub status: Status,
    /// How many cliques as large as `best` lie in this part; `None` for [`Question::One`].
    pub count: Option<u64>,
    /// Those cliques, for [`Question::All`].
    pub cliques: Vec<Vec<Name>>,
}

/// The answer of a whole search, put together from its shards.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged<Name = Node> {
    /// The largest clique found.
    pub best: Vec<Name>,
    /// No clique is larger.
    pub upper_bound: usize,
    /// [`Status::Optimal`] if every shard that matters was finished.
    pub status: Status,
    /// How many cliques are as large as `best`; `None` for [`Question::One`].
    pub count: Option<Count>,
    /// Those cliques in sorted order, for [`Question::All`].
    pub cliques: Vec<Vec<Name>>,
}

impl CliqueSearch<'_> {
    /// Answers `question` for one part of the search. [`merge_shards`] has an example.
    ///
    /// Every shard repeats the preprocessing, and takes the space of the whole search.
    pub fn run_shard(&self, shard: Shard, question: Question) -> ShardResult {
        if question != Question::All {
            return self.shard_result(shard, question, None);
        }
        let (cliques, result) = collect_sorted(|callback| self.for_each_in_shard(shard, callback));
        ShardResult { cliques, ..result }
    }

    /// Like [`Question::All`], but hands the cliques to `visit` and leaves `cliques` empty.
    pub fn for_each_in_shard(
        &self,
        shard: Shard,
        mut visit: impl FnMut(&[Node]) -> ControlFlow<()> + Send,
    ) -> ShardResult {
        self.shard_result(shard, Question::All, Some(&mut visit))
    }

    fn shard_result(
        &self,
        shard: Shard,
        question: Question,
        callback: Option<Callback>,
    ) -> ShardResult {
        let monitor = self.controls.start();
        let mut required = self.required.clone();
        required.sort_unstable();
        let identity = (env!("CARGO_PKG_VERSION"), self.graph.fingerprint(), required, question);
        let list = question != Question::One;
        let request = Request {
            min_size: shard.lower_bound,
            shard: Some(shard),
            list,
            callback: callback.map(|callback| callback as Callback),
            ..Request::default()
        };
        let answer = self.answer(request, &monitor);
        ShardResult {
            shard,
            fingerprint: xxh3_64(format!("{identity:?}").as_bytes()),
            best: answer.nodes,
            upper_bound: answer.upper_bound as usize,
            shard_bound: answer.shard_bound as usize,
            status: answer.listing,
            count: list.then_some(answer.found),
            cliques: Vec::new(),
        }
    }
}

/// Combines the results of all shards, in any order, into the answer of the unsharded search.
///
/// It needs no graph, and takes the time to sort the cliques. A missing, repeated or foreign result
/// is an error. If a shard was stopped, the status says so and the upper bound still holds.
///
/// ```
/// # use graphsieve_exact::clique::{CliqueSearch, Question, Shard, merge_shards};
/// let graph = graphsieve_graph::Graph::from_predicate(30, |u, v| (u * v + u + v) % 3 != 0)?;
/// let search = CliqueSearch::new(&graph);
/// let mut results = Vec::new();
/// for index in 1..=4 {
///     results.push(search.run_shard(Shard::new(index, 4)?, Question::All));
/// }
/// assert_eq!(merge_shards(results)?.cliques, search.all_maximum().0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn merge_shards<Name: Ord + Clone>(
    mut results: Vec<ShardResult<Name>>,
) -> Result<Merged<Name>, ShardError> {
    check_complete(&mut results)?;
    let leader = results.iter().max_by_key(|result| result.best.len()).ok_or(ShardError::Empty)?;
    let (best, counts) = (leader.best.clone(), leader.count.is_some());
    let upper_bound = results.iter().map(|result| result.shard_bound).fold(best.len(), usize::max);

    // A part that is proven to hold only smaller cliques has nothing to add.
    results.retain(|result| result.shard_bound >= best.len());
    let unfinished = results.iter().find(|result| result.status != Status::Optimal);
    let status = unfinished.map_or(Status::Optimal, |result| result.status);
    let skipper = results.iter().find(|result| result.shard.lower_bound > best.len());
    if let Some(skipper) = skipper.filter(|_| status == Status::Optimal) {
        return Err(ShardError::FalseLowerBound(skipper.shard.lower_bound));
    }

    results.retain(|result| result.best.len() == best.len());
    let found = results.iter().filter_map(|result| result.count).try_fold(0, u64::checked_add);
    let count = found.map_or(Count::AtLeast(u64::MAX), |found| Count::new(found, status));
    let mut cliques: Vec<_> = results.into_iter().flat_map(|result| result.cliques).collect();
    cliques.sort_unstable();
    Ok(Merged { best, upper_bound, status, count: counts.then_some(count), cliques })
}

fn check_complete<Name>(results: &mut [ShardResult<Name>]) -> Result<(), ShardError> {
    let first = results.first().ok_or(ShardError::Empty)?;
    let (total, fingerprint) = (first.shard.total, first.fingerprint);
    if let Some(other) =
        results.iter().find(|r| (r.shard.total, r.fingerprint) != (total, fingerprint))
    {
        return Err(ShardError::Foreign(other.shard, first.shard));
    }
    results.sort_by_key(|result| result.shard.index);
    if let Some(pair) = results.windows(2).find(|pair| pair[0].shard.index == pair[1].shard.index) {
        return Err(ShardError::Repeated(pair[0].shard));
    }
    let is_absent =
        |&index: &u32| results.get(index as usize - 1).is_none_or(|r| r.shard.index != index);
    match (1..=total).find(is_absent) {
        Some(index) => Err(ShardError::Missing(Shard::new(index, total)?)),
        None => Ok(()),
    }
}
