//! `graphsieve train`: what the training of every model shares.

mod cnn;
mod gat;
mod surrogate;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Subcommand, ValueEnum};
use graphsieve::Graph;
use graphsieve::nn::candle::Device;
use graphsieve::nn::{Epoch, History, Stop};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::input::Reading;
use crate::paths::check_outputs;

#[derive(Subcommand)]
pub enum Model {
    /// The estimator of the stability number
    Cnn(cnn::Args),
    /// The model that prunes graphs for clique search
    Gat(gat::Args),
    /// The surrogate that guesses distances
    Surrogate(surrogate::Args),
}

pub fn run(model: &Model, json: bool) -> anyhow::Result<()> {
    match model {
        Model::Cnn(args) => cnn::run(args, json),
        Model::Gat(args) => gat::run(args, json),
        Model::Surrogate(args) => surrogate::run(args, json),
    }
}

#[derive(clap::Args)]
pub struct DeviceChoice {
    /// Where the network runs. A GPU needs a build with the feature of that name
    #[arg(long, default_value = "cpu")]
    device: DeviceKind,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceKind {
    Cpu,
    Cuda,
    Metal,
}

/// Loads a model file, naming it in any error.
pub fn load_model<M, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    device: &Device,
    load: impl FnOnce(&Path, &Device) -> Result<M, E>,
) -> anyhow::Result<M> {
    load(path, device).with_context(|| format!("cannot load the model {}", path.display()))
}

impl DeviceChoice {
    pub fn open(&self) -> anyhow::Result<Device> {
        Ok(match self.device {
            DeviceKind::Cpu => Device::Cpu,
            DeviceKind::Cuda => Device::new_cuda(0)?,
            DeviceKind::Metal => Device::new_metal(0)?,
        })
    }
}

/// The options of any training run. Each model has its own defaults.
#[derive(clap::Args)]
struct Run {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// How many passes to make over the training data
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    epochs: Option<usize>,
    /// The learning rate, or the peak of its schedule
    #[arg(long, value_name = "RATE", value_parser = positive::<f64>)]
    learning_rate: Option<f64>,
    /// How many examples make one update
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    batch_size: Option<usize>,
    /// Stop after this many epochs without gain, and keep the best epoch
    #[arg(long, value_name = "EPOCHS", value_parser = positive::<usize>)]
    patience: Option<usize>,
    /// Save the run here after each epoch, and resume from this file if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Seeds the graphs, the split, the first weights and the batches
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    device: DeviceChoice,
}

fn positive<T: std::str::FromStr + PartialOrd + Default>(text: &str) -> Result<T, &'static str> {
    text.parse().ok().filter(|value| *value > T::default()).ok_or("expected a positive number")
}

impl Run {
    fn check_paths(&self, inputs: &[PathBuf]) -> anyhow::Result<()> {
        check_outputs(self.checkpoint.iter().chain([&self.output]), inputs)
    }

    /// Saves the model and says where. An interrupted run never replaces a finished model.
    fn save<E: std::error::Error + Send + Sync + 'static>(
        &self,
        history: &History,
        save: impl FnOnce(&Path) -> Result<(), E>,
    ) -> anyhow::Result<PathBuf> {
        let mut path = self.output.clone();
        if history.stop == Stop::Cancelled {
            path.add_extension("partial");
        }
        save(&path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

/// The files named, and those in the folders named, apart from hidden ones.
fn graph_files(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = path.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.with_context(|| format!("cannot read {}", path.display()))?;
        let visible = entries.iter().filter(|e| !e.file_name().to_string_lossy().starts_with('.'));
        let mut inside: Vec<_> = visible.map(|entry| entry.path()).collect();
        inside.sort();
        files.extend(graph_files(&inside)?);
    }
    Ok(files)
}

/// Every graph in one file, or in standard input.
fn read_graphs(file: &Path, reading: &Reading) -> anyhow::Result<Vec<Graph>> {
    let graphs = match file.as_os_str() == "-" {
        true => reading.options().open_from(io::stdin(), "standard input")?,
        false => reading.options().open(file)?,
    };
    graphs.map(|file| Ok(file?.graph)).collect()
}

/// A bar on standard error, which shows only on a terminal and clears itself.
pub fn progress_bar(length: usize, activity: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed_precise} [{bar:24}] {pos}/{len} {msg}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::new(length as u64).with_style(style);
    bar.with_message(activity).with_finish(ProgressFinish::AndClear)
}

fn write_epoch(output: &mut impl Write, epoch: &Epoch) -> io::Result<()> {
    write!(output, "epoch {:3}: training loss {:.4}", epoch.number, epoch.training_loss)?;
    if let Some(validation) = &epoch.validation {
        write!(output, ", validation loss {:.4}", validation.loss)?;
        validation.metrics.iter().try_for_each(|(name, x)| write!(output, ", {name} {x:.3}"))?;
    }
    writeln!(output, " ({:.1} s)", epoch.seconds)?;
    output.flush()
}
