//! `graphsieve train`: what the training of every model shares.

mod cnn;
mod gat;
mod surrogate;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Subcommand, ValueEnum};
use graphsieve::Graph;
use graphsieve::nn::candle::Device;
use graphsieve::nn::{Epoch, History, Stop};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use walkdir::{DirEntry, WalkDir};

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

impl DeviceChoice {
    pub fn open(&self) -> anyhow::Result<Device> {
        Ok(match self.device {
            DeviceKind::Cpu => Device::Cpu,
            DeviceKind::Cuda => Device::new_cuda(0)?,
            DeviceKind::Metal => Device::new_metal(0)?,
        })
    }
}

/// Loads a model file, naming it in any error.
pub fn load_model<'a, M, E: std::error::Error + Send + Sync + 'static>(
    path: &'a Path,
    device: &Device,
    load: impl FnOnce(&'a Path, &Device) -> Result<M, E>,
) -> anyhow::Result<M> {
    load(path, device).with_context(|| format!("cannot load the model {}", path.display()))
}

/// The options of any training run. Each model has its own defaults.
#[derive(clap::Args)]
struct Run {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The most passes over the training data
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    /// The learning rate, or the peak of its schedule
    #[arg(long, value_name = "RATE", value_parser = rate)]
    learning_rate: Option<f64>,
    /// How many examples make one update
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroUsize>,
    /// Stop after this many epochs without gain, and keep the best epoch
    #[arg(long, value_name = "EPOCHS")]
    patience: Option<NonZeroUsize>,
    /// Save the run here after each epoch, and resume from this file if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Seeds the graphs, the split, the first weights and the batches
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    device: DeviceChoice,
}

/// Applies a [`Run`] and Ctrl-C to any model's `Training`.
macro_rules! with_run {
    ($training:expr, $run:expr, $device:expr) => {{
        let (run, cancel) = (&$run, $crate::interrupt::token());
        let mut training = $training.seed(run.seed).device($device).cancel(cancel);
        training = run.epochs.map(usize::from).into_iter().fold(training, Training::epochs);
        training = run.learning_rate.into_iter().fold(training, Training::learning_rate);
        training = run.batch_size.map(usize::from).into_iter().fold(training, Training::batch_size);
        training = run.patience.map(usize::from).into_iter().fold(training, Training::patience);
        run.checkpoint.iter().fold(training, Training::checkpoint)
    }};
}
use with_run;

fn rate(text: &str) -> Result<f64, &'static str> {
    let is_usable = |rate: &f64| rate.is_finite() && *rate > 0.0;
    text.parse().ok().filter(is_usable).ok_or("expected a finite number over 0")
}

fn node_range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    let range = least.parse().ok().zip(most.parse().ok()).map(|(least, most)| least..=most);
    range.filter(|range| !range.is_empty()).ok_or("expected a range such as 10-64")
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
        let is_visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_visible) {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                files.push(entry.into_path());
            }
        }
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
