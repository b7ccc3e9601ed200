//! `graphsieve landmarks estimate`: the surrogate's guesses at distances.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use graphsieve::gnn::surrogate::{Embedder, Surrogate};

use crate::commands::train::{DeviceChoice, load_model, progress_bar};
use crate::input::{Input, read_pairs};
use crate::output::{self, Object};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A file with two labels on each line, or - for standard input
    pairs: PathBuf,
    /// A file from `train surrogate`
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    /// How many sizes of landmark set, from 1 node and doubling [default: 1 + ln n, at most 9]
    #[arg(long, value_name = "N")]
    levels: Option<usize>,
    /// How many sets of each size
    #[arg(long, value_name = "R", default_value_t = 1)]
    sets: usize,
    /// Seeds the choice of landmarks
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    device: DeviceChoice,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    crate::interrupt::token();
    let share_input = [args.input.path(), &args.pairs].iter().all(|path| path.as_os_str() == "-");
    ensure!(!share_input, "the graph and the pairs cannot both come from standard input");
    let surrogate = load_model(&args.model, &args.device.open()?, Surrogate::load)?;
    let file = args.input.read()?;
    let pairs = read_pairs(&args.pairs, &file.labels)?;

    let bar = progress_bar(0, "passes of the network");
    let show = |done, passes| {
        bar.set_length(passes as u64);
        bar.set_position(done as u64);
    };
    let embedder = Embedder::new(&surrogate).sets(args.sets).seed(args.seed).progress(&show);
    let embedding = args.levels.into_iter().fold(embedder, Embedder::levels).embed(&file.graph)?;
    bar.finish_and_clear();

    let mut output = output::lock();
    for (u, v) in pairs {
        let [source, target] = [u, v].map(|node| file.labels.get(node).to_string());
        match embedding.estimate(u, v)?.map(|estimate| estimate.hops) {
            hops if json => {
                let mut object = Object::new(&mut *output);
                object.field("source", source)?.field("target", target)?;
                object.field("reachable", hops.is_some())?.field("estimate", hops)?.end()
            }
            Some(hops) => writeln!(output, "{source}\t{target}\tabout {hops:.2}"),
            None => writeln!(output, "{source}\t{target}\tunreachable"),
        }?;
    }
    Ok(())
}
