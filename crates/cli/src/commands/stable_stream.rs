//! `graphsieve stable` on many graphs: blocks of lines, solved in parallel and printed in order.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::ControlFlow;
use std::time::Instant;

use graphsieve::io::nauty::{self, LineBlock, LineStream};
use graphsieve::io::{Graphs, Limits, ReadError};
use graphsieve::stable::{SmallSolver, StableSearch, solve_in_order};
use graphsieve::{Graph, Labels, Node, Status};

use super::stable::{Args, Method, write_fields};
use crate::interrupt;
use crate::output::{self, Object, SETS_SHOWN};
use crate::solving::limited;

/// What some consecutive graphs came to.
#[derive(Default)]
struct Tally {
    /// The proven graphs, by stability number.
    by_size: Vec<u64>,
    unproven: u64,
    json_lines: Vec<u8>,
    /// The first few answers, for a person.
    samples: Vec<String>,
    /// What ended the graphs early.
    failure: Option<anyhow::Error>,
}

impl Tally {
    fn count(&mut self, size: usize, graphs: u64) {
        if self.by_size.len() <= size {
            self.by_size.resize(size + 1, 0);
        }
        self.by_size[size] += graphs;
    }

    fn total(&self) -> u64 {
        self.by_size.iter().sum::<u64>() + self.unproven
    }
}

struct Sweep<'a> {
    args: &'a Args,
    prints_json: bool,
    name: String,
    limits: Limits,
}

pub fn run(args: &Args, graphs: Graphs, json: bool) -> anyhow::Result<()> {
    let output = &mut *output::lock();
    let mut total = Tally::default();
    let mut sweep = Sweep {
        args,
        prints_json: json && !args.histogram,
        name: String::new(),
        limits: Limits::default(),
    };
    match graphs {
        Graphs::Stream(stream) => {
            (sweep.name, sweep.limits) = (stream.name().to_owned(), stream.limits());
            sweep.solve_stream(*stream, &mut total, output);
        }
        Graphs::Single(file) => {
            for file in file.iter() {
                let (nodes, _, status) = sweep.solve_graph(&file.graph)?;
                count_answer(&mut total, nodes.len(), status);
            }
        }
    }
    if !sweep.prints_json && (total.failure.is_none() || total.total() > 0) {
        summarize(&total, json, output)?;
    }
    total.failure.map_or(Ok(()), Err)
}

fn count_answer(tally: &mut Tally, size: usize, status: Status) {
    if status == Status::Optimal { tally.count(size, 1) } else { tally.unproven += 1 }
}

fn summarize(total: &Tally, json: bool, output: &mut impl Write) -> std::io::Result<()> {
    let histogram: BTreeMap<_, _> =
        total.by_size.iter().enumerate().filter(|(_, graphs)| **graphs > 0).collect();
    if json {
        let mut object = Object::new(output);
        object.field("histogram", &histogram)?.field("unproven", total.unproven)?;
        // The counts cover the whole input only if it was read to its end.
        return object.field("complete", total.failure.is_none() && !interrupt::happened())?.end();
    }
    total.samples.iter().try_for_each(|sample| write!(output, "{sample}"))?;
    if !total.samples.is_empty() {
        output::write_rest(output, total.total())?;
    }
    if total.samples.len() != 1 {
        let count = total.total();
        writeln!(output, "{count} graph{}, by stability number:", output::plural(count))?;
        histogram.iter().try_for_each(|(size, graphs)| writeln!(output, "{size:>10}  {graphs}"))?;
        if total.unproven > 0 {
            writeln!(output, "{:>10}  {}", "unproven", total.unproven)?;
        }
    }
    Ok(())
}

impl Sweep<'_> {
    fn solve_stream(&self, mut stream: LineStream, total: &mut Tally, output: &mut impl Write) {
        let mut has_failed = false;
        let blocks = std::iter::from_fn(|| {
            let mut block = LineBlock::default();
            if has_failed || interrupt::happened() {
                return None;
            }
            let outcome = stream.next_block(&mut block);
            has_failed = outcome.is_err();
            outcome.map(|has_lines| has_lines.then_some(block)).transpose()
        });
        let solve = |solver: &mut SmallSolver, block: Result<LineBlock, ReadError>| {
            *solver = std::mem::take(solver).simd(self.args.limits.simd);
            let mut tally = Tally::default();
            let outcome = block
                .map_err(Into::into)
                .and_then(|block| self.solve_block(&block, solver, &mut tally));
            (tally, outcome)
        };
        let ending = solve_in_order(blocks, solve, |(tally, outcome)| {
            tally.by_size.iter().enumerate().for_each(|(size, &graphs)| total.count(size, graphs));
            total.unproven += tally.unproven;
            total.samples.extend(tally.samples.into_iter().take(SETS_SHOWN - total.samples.len()));
            match output.write_all(&tally.json_lines).map_err(Into::into).and(outcome) {
                Ok(true) => ControlFlow::Continue(()),
                ending => ControlFlow::Break(ending.err()),
            }
        });
        total.failure = ending.break_value().flatten();
    }

    /// Tells whether the whole block was done, which after Ctrl-C it may not be.
    fn solve_block(
        &self,
        block: &LineBlock,
        solver: &mut SmallSolver,
        tally: &mut Tally,
    ) -> anyhow::Result<bool> {
        let (mut rows, mut nodes) = ([0; 64], Vec::new());
        let (labels, cancel) = (Labels::consecutive(0, Node::MAX as usize), interrupt::token());
        let now = || self.prints_json.then(Instant::now);
        for (number, line) in block.lines() {
            let locate = |error: ReadError| error.at_line(number).in_file(&self.name);
            let started = now();
            let small = nauty::decode_small(line, &mut rows)
                .map_err(locate)?
                .filter(|_| self.args.method == Method::Auto);
            let large = if small.is_none() {
                Some(nauty::decode(line, &self.limits).map_err(locate)?)
            } else {
                None
            };
            let read = now();
            let wants_nodes =
                self.prints_json || (!self.args.histogram && tally.samples.len() < SETS_SHOWN);
            let (size, upper_bound, status);
            if let Some(file) = large {
                (nodes, upper_bound, status) = self.solve_graph(&file.graph)?;
                size = nodes.len();
            } else {
                let set = small.and_then(|count| solver.solve_rows(&rows[..count])).unwrap_or(0);
                (size, upper_bound, status) =
                    (set.count_ones() as usize, set.count_ones() as usize, Status::Optimal);
                if wants_nodes {
                    nodes.clear();
                    nodes.extend((0..64 - set.leading_zeros()).filter(|node| set >> node & 1 != 0));
                }
            }
            count_answer(tally, size, status);

            if let Some((started, read)) = started.zip(read) {
                let (mut object, solving) = (Object::new(&mut tally.json_lines), read.elapsed());
                write_fields(&mut object, &nodes, upper_bound, status, &labels)?;
                object.field("read_seconds", (read - started).as_secs_f64())?;
                object.field("solve_seconds", solving.as_secs_f64())?.end()?;
            } else if wants_nodes {
                let proof = output::proof(status, format!("at most {upper_bound}"));
                let mut sample =
                    format!("line {number}: a stable set of size {size}, {proof}\n").into_bytes();
                output::write_set(&mut sample, nodes.iter())?;
                tally.samples.push(String::from_utf8(sample)?);
            }
            if cancel.is_cancelled() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn solve_graph(&self, graph: &Graph) -> anyhow::Result<(Vec<Node>, usize, Status)> {
        let best =
            self.args.maximum(&limited!(StableSearch::new(graph), self.args.limits, &|_| ()))?;
        Ok((best.nodes, best.upper_bound, best.status))
    }
}
