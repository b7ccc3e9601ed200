//! `graphsieve landmarks`: distances between nodes.

mod build;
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
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    match &args.action {
        Action::Build(args) => build::run(args, json),
        Action::Query(args) => query::run(args, json),
    }
}
