//! The `graphsieve` command. It parses arguments and prints; the libraries do the work.

mod commands;
mod input;
mod interrupt;
mod output;
mod paths;
mod solving;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand, value_parser};
use graphsieve::io::WriteError;

/// Idle threads search each other for work, so many thousands of them stall the machine.
const MOST_THREADS: i64 = 1024;

/// Hard structural questions about graphs. Every answer says what is proven.
#[derive(Parser)]
#[command(name = "graphsieve", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object for each input graph, one a line
    #[arg(long, global = true)]
    json: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    threads: Option<u16>,
}

// Setting up only the command that is called shortens the start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Describe the graph as it was read
    Info(commands::info::Args),
    /// Write a graph file in another format
    Convert(commands::convert::Args),
    /// Write a seeded random graph
    Generate(commands::generate::Args),
    /// Find all maximum cliques, one of them, their number, or the maximal cliques
    Cliques(commands::cliques::Args),
    /// Combine the JSON results of `cliques --shard`
    Merge(commands::merge::Args),
    /// Draw the graph's heat map as a PNG file
    Image(commands::image::Args),
    /// Estimate the stability number with a neural network, between proven bounds
    #[cfg(feature = "learn")]
    Estimate(commands::estimate::Args),
    /// Find all maximum cliques after pruning with a neural network
    #[cfg(feature = "learn")]
    Prune(commands::prune::Args),
    /// Train a model on generated graphs or on your own
    #[cfg(feature = "learn")]
    #[command(subcommand)]
    Train(commands::train::Model),
    /// Build and query an index of distances between nodes
    Landmarks(commands::landmarks::Args),
    /// Join the nodes that cascades activate together
    Rewire(commands::rewire::Args),
    /// Train and score a node classifier, on a graph or on its rewiring
    #[cfg(feature = "learn")]
    Classify(commands::classify::Args),
    /// Find a maximum stable (independent) set, or a minimum vertex cover
    Stable(commands::stable::Args),
}

fn run(cli: &Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.use_current_thread().build_global()?;
    }
    match &cli.command {
        Command::Info(args) => commands::info::run(args, cli.json),
        Command::Convert(args) => commands::convert::run(args, cli.json),
        Command::Generate(args) => commands::generate::run(args, cli.json),
        Command::Cliques(args) => commands::cliques::run(args, cli.json),
        Command::Stable(args) => commands::stable::run(args, cli.json),
        Command::Image(args) => commands::image::run(args, cli.json),
        #[cfg(feature = "learn")]
        Command::Estimate(args) => commands::estimate::run(args, cli.json),
        #[cfg(feature = "learn")]
        Command::Prune(args) => commands::prune::run(args, cli.json),
        #[cfg(feature = "learn")]
        Command::Train(model) => commands::train::run(model, cli.json),
        Command::Landmarks(args) => commands::landmarks::run(args, cli.json),
        Command::Rewire(args) => commands::rewire::run(args, cli.json),
        #[cfg(feature = "learn")]
        Command::Classify(args) => commands::classify::run(args, cli.json),
        Command::Merge(args) => commands::merge::run(args, cli.json),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| match cause.downcast_ref() {
        Some(WriteError::Io(cause)) => Some(cause),
        _ => cause.downcast_ref::<io::Error>(),
    });
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Candle keeps a pool of spinning threads for its elementwise operations. It ignores `--threads`,
/// and on a busy machine makes training several times slower.
#[allow(unsafe_code, reason = "only the environment can size that pool")]
fn switch_off_candle_threads() {
    if std::env::var_os("CANDLE_NUM_THREADS").is_none() {
        // SAFETY: `main` calls this first, so no other thread can be reading the environment.
        unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
    }
}

fn main() -> ExitCode {
    switch_off_candle_threads();
    let outcome = run(&Cli::parse());
    // Answers given before an error still count.
    let flushed = output::lock().flush();
    match outcome.and(flushed.map_err(Into::into)) {
        Err(error) if !is_closed_pipe(&error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
        _ if interrupt::happened() => ExitCode::from(interrupt::EXIT_STATUS),
        _ => ExitCode::SUCCESS,
    }
}
