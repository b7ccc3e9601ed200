//! `graphsieve train surrogate`: the network that imitates breadth-first search.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use graphsieve::gnn::surrogate::{Design, LayerKind, Trained, Training, random_graphs};
use graphsieve::nn::metrics::Regression;

use super::{Run, node_range, with_run};
use crate::input::Reading;
use crate::output::{self, Object};

#[derive(clap::Args)]
pub struct Args {
    /// Graph files or folders to learn from [default: generated graphs]
    #[arg(value_name = "GRAPHS", conflicts_with_all = ["graphs", "nodes", "degrees"])]
    paths: Vec<PathBuf>,
    /// How many graphs to generate
    #[arg(long, value_name = "N", default_value_t = 300)]
    graphs: usize,
    /// Their least and greatest number of nodes
    #[arg(long, value_name = "MIN-MAX", value_parser = node_range, default_value = "50-100")]
    nodes: RangeInclusive<usize>,
    /// Their mean degrees, taken in turn
    #[arg(long, value_name = "DEGREE,...", value_delimiter = ',', default_value = "3,4,5,6")]
    degrees: Vec<f64>,
    /// The kind of layer: gcn, sage, gin or gat
    #[arg(long, value_name = "KIND", default_value_t = Design::default().layer)]
    layer: LayerKind,
    /// The width of each hidden layer, in order
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "128,64,32,16")]
    width: Vec<usize>,
    /// How many landmarks the network takes at a time [default: the root of the greatest --nodes]
    #[arg(long, value_name = "N")]
    landmarks: Option<usize>,
    /// The share of values dropped between layers [default: 0, published 0.5]
    #[arg(long, value_name = "RATE")]
    dropout: Option<f32>,
    /// Follow the published protocol: dropout, a cyclic rate up to 0.1, and up to 1,000 epochs
    #[arg(long)]
    published: bool,
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let files = super::graph_files(&args.paths)?;
    args.run.check_paths(&files)?;
    let generated = if args.paths.is_empty() { args.graphs } else { 0 };
    let mut graphs = random_graphs(generated, args.nodes.clone(), &args.degrees, args.run.seed)?;
    for file in &files {
        graphs.extend(super::read_graphs(file, &args.reading)?);
    }

    let landmarks = args.landmarks.unwrap_or(args.nodes.end().isqrt());
    let design = Design { layer: args.layer, landmarks, widths: args.width.clone() };
    let mut training = Training::new(&graphs).design(design);
    if args.published {
        training = training.published();
    }
    training = args.dropout.into_iter().fold(training, Training::dropout);
    let training = with_run!(training, args.run, args.run.device.open()?);
    let mut output = output::lock();
    let Trained { model, history, test, .. } = training.run(|epoch| {
        // A closed output must not cost the model.
        _ = (!json).then(|| super::write_epoch(&mut *output, epoch));
    })?;
    let path = args.run.save(&history, |path| model.save(path))?;

    if json {
        let mut object = Object::new(&mut *output);
        object.field("graphs", graphs.len())?.field("epochs", &history.epochs)?;
        object.field("kept_epoch", history.kept_epoch)?.field("stop", history.stop)?;
        return Ok(object.field("test", test)?.field("model", path.to_string_lossy())?.end()?);
    }
    let Regression { mse, mae, r_squared, .. } = test;
    writeln!(
        output,
        "test, on distances to landmarks: MSE {mse:.3}, MAE {mae:.3}, R² {r_squared:.3}"
    )?;
    Ok(writeln!(output, "wrote {}", path.display())?)
}
