//! `graphsieve landmarks`: distances between nodes.

mod build;
#[cfg(feature = "learn")]
mod estimate;
mod query;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Build a distance index and save it
    Build(build::Args),
    /// Bound the distance between pairs of nodes, or find it exactly
    Query(query::Args),
    /// Guess the distance between pairs of nodes with a trained surrogate
    #[cfg(feature = "learn")]
    Estimate(estimate::Args),
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    match &args.action {
        Action::Build(args) => build::run(args, json),
        Action::Query(args) => query::run(args, json),
        #[cfg(feature = "learn")]
        Action::Estimate(args) => estimate::run(args, json),
    }
}
