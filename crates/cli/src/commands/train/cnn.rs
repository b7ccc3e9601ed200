//! `graphsieve train cnn`: the estimator of the stability number.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::ensure;
use clap::ValueEnum;
use graphsieve::Graph;
use graphsieve::cnn::{
    CnnError, Dataset, DatasetBuilder, Design, Labeller, MAX_MODEL_NODES, RandomGraphs, Trained,
    Training,
};
use graphsieve::nn::metrics::Regression;

use super::{Run, node_range, with_run};
use crate::input::Reading;
use crate::interrupt;
use crate::output::{self, Object};

#[derive(clap::Args)]
pub struct Args {
    /// Graph files or folders to learn from [default: generated graphs]
    #[arg(value_name = "GRAPHS", conflicts_with_all = ["graphs", "nodes", "families"])]
    paths: Vec<PathBuf>,
    /// Follow the published network and protocol: 2,000 graphs G(n, p) of 10 to 64 nodes
    #[arg(long)]
    published: bool,
    /// Leave out the pooling layers, which makes the network far larger
    #[arg(long)]
    no_pooling: bool,
    /// How many graphs to generate [default: 20000]
    #[arg(long, value_name = "N")]
    graphs: Option<usize>,
    /// Their least and greatest number of nodes [default: 1-256]
    #[arg(long, value_name = "MIN-MAX", value_parser = node_range)]
    nodes: Option<RangeInclusive<usize>>,
    /// Their kind [default: mixed]
    #[arg(long)]
    families: Option<Families>,
    /// How each graph's stability number is found
    #[arg(long, default_value = "auto")]
    labels: Labels,
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, ValueEnum)]
enum Families {
    /// G(n, p) with p uniform
    Uniform,
    /// G(n, p) and the other generators
    Mixed,
}

#[derive(Clone, Copy, ValueEnum)]
enum Labels {
    /// Exact search where it is quick, and local search elsewhere
    Auto,
    /// Exact search, however long it takes
    Exact,
    /// The integer program
    #[cfg(feature = "ilp")]
    Ilp,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let files = super::graph_files(&args.paths)?;
    args.run.check_paths(&files)?;
    let device = args.run.device.open()?;
    let mut own_graphs = Vec::new();
    for file in &files {
        let graphs = super::read_graphs(file, &args.reading)?;
        let fits = graphs.iter().all(|graph| graph.node_count() <= MAX_MODEL_NODES);
        ensure!(fits, "{}: a model covers at most {MAX_MODEL_NODES} nodes", file.display());
        own_graphs.extend(graphs);
    }

    interrupt::token();
    let mut output = output::lock();
    let data = match args.dataset(own_graphs) {
        Err(CnnError::Cancelled) => return Ok(()),
        data => data?,
    };
    let (count, proven) = (data.labels().len(), data.labels().filter(|l| l.is_proven).count());
    if !json {
        writeln!(output, "{count} graphs, {proven} with a proven label")?;
        output.flush()?;
    }

    let training = with_run!(Training::new(&data), args.run, device);
    let Trained { model, history, test, .. } = training.run(|epoch| {
        // A closed output must not cost the model.
        _ = (!json).then(|| super::write_epoch(&mut *output, epoch));
    })?;
    let path = args.run.save(&history, |path| model.save(path))?;

    if json {
        let mut object = Object::new(&mut *output);
        object.field("graphs", count)?.field("proven_labels", proven)?;
        object.field("epochs", &history.epochs)?.field("kept_epoch", history.kept_epoch)?;
        object.field("stop", history.stop)?.field("test", test)?;
        object.field("model", path.to_string_lossy())?.end()?;
    } else {
        let Regression { mse, mae, rmse, r_squared, .. } = test;
        writeln!(output, "test: MSE {mse:.3}, MAE {mae:.3}, RMSE {rmse:.3}, R² {r_squared:.3}")?;
        let (least, most) = model.node_range().into_inner();
        writeln!(output, "wrote {}, for graphs of {least} to {most} nodes", path.display())?;
    }
    Ok(())
}

impl Args {
    fn dataset(&self, own_graphs: Vec<Graph>) -> Result<Dataset, CnnError> {
        let (design, count, nodes, families) = match self.published {
            true => (Design::published(), 2000, 10..=64, Families::Uniform),
            false => (Design::default(), 20_000, 1..=256, Families::Mixed),
        };
        let generates = self.paths.is_empty();
        let count = if generates { self.graphs.unwrap_or(count) } else { own_graphs.len() };
        let bar = super::progress_bar(count, "labelled");
        let progress = |_, _| bar.inc(1);
        let builder = DatasetBuilder::new(Design { pool: !self.no_pooling, ..design })
            .cancel(interrupt::token())
            .progress(&progress)
            .labeller(match self.labels {
                Labels::Auto => Labeller::default(),
                Labels::Exact => Labeller::Exact,
                #[cfg(feature = "ilp")]
                Labels::Ilp => Labeller::Ilp,
            });
        if !generates {
            return builder.label(&own_graphs);
        }
        let nodes = self.nodes.clone().unwrap_or(nodes);
        let sequence = match self.families.unwrap_or(families) {
            Families::Uniform => RandomGraphs::uniform(nodes, self.run.seed),
            Families::Mixed => RandomGraphs::mixed(nodes, self.run.seed),
        };
        builder.generate(&sequence?, count)
    }
}
