//! `graphsieve merge`: the results of all shards as one answer.

use std::io::{BufReader, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use graphsieve::clique::{Shard, ShardResult, merge_shards};
use graphsieve::{Count, Status};
use serde::Deserialize;

use crate::input;
use crate::output::{self, Object};

#[derive(clap::Args)]
pub struct Args {
    /// Files with the output of `cliques --shard`, or - for standard input
    #[arg(value_name = "RESULT", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Record {
    shard: String,
    lower_bound: usize,
    fingerprint: String,
    best: Vec<String>,
    upper_bound: usize,
    shard_bound: usize,
    status: String,
    count: Option<u64>,
    cliques: Option<Vec<Vec<String>>>,
}

impl Record {
    fn parse(self) -> anyhow::Result<ShardResult<String>> {
        let statuses = [Status::Optimal, Status::TimeLimit, Status::Cancelled, Status::Truncated];
        let status = statuses.into_iter().find(|status| status.as_str() == self.status);
        let listed = self.cliques.as_ref().map(|cliques| cliques.len() as u64);
        ensure!(listed.is_none() || listed == self.count, "its count differs from its list");
        Ok(ShardResult {
            shard: self.shard.parse::<Shard>()?.with_lower_bound(self.lower_bound),
            fingerprint: u64::from_str_radix(&self.fingerprint, 16)?,
            best: self.best,
            upper_bound: self.upper_bound,
            shard_bound: self.shard_bound,
            status: status.ok_or_else(|| anyhow!("unknown status {:?}", self.status))?,
            count: self.count,
            cliques: self.cliques.unwrap_or_default(),
        })
    }
}

fn read_records(bytes: impl Read) -> anyhow::Result<Vec<Record>> {
    let records = serde_json::Deserializer::from_reader(BufReader::new(bytes)).into_iter();
    records.collect::<Result<_, _>>().context("expected the whole output of `cliques --shard`")
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let (mut results, mut lists) = (Vec::new(), false);
    for path in &args.paths {
        let (bytes, name) = input::open(path)?;
        for record in read_records(bytes).with_context(|| name.clone())? {
            lists |= record.cliques.is_some();
            results.push(record.parse().with_context(|| name.clone())?);
        }
    }
    let mut merged = merge_shards(results)?;
    let size = merged.best.len();
    let only_counts = !lists && merged.count.is_some();
    if merged.cliques.is_empty() && size > 0 && !only_counts {
        merged.cliques.push(merged.best);
    }
    let count = merged.count.map(|count| match count {
        Count::AtLeast(0) if size > 0 => Count::AtLeast(1),
        count => count,
    });

    let output = &mut *output::lock();
    if json {
        let mut object = Object::new(output);
        if !only_counts {
            object.field("cliques", &merged.cliques)?;
        }
        object.field("size", size)?.field("upper_bound", merged.upper_bound)?;
        object.field("count", count.map(Count::found))?.field("status", merged.status.as_str())?;
        return Ok(object.end()?);
    }
    let number = count.map_or("a clique".to_owned(), |count| {
        format!("{count} clique{}", output::plural(count.found()))
    });
    writeln!(
        output,
        "{number} of size {size}, {}",
        output::proof(merged.status, format!("at most {}", merged.upper_bound))
    )?;
    for clique in merged.cliques.iter().take(output::SETS_SHOWN) {
        output::write_set(output, clique.iter())?;
    }
    Ok(output::write_rest(output, merged.cliques.len() as u64)?)
}
