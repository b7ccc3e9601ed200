//! `graphsieve classify`: trains and scores a node classifier, on a graph or on its rewiring.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use graphsieve::gnn::classify::{Classifier, Fit, Model, Settings};
use graphsieve::io::Writer;
use graphsieve::nn::{Stop, metrics};
use graphsieve::rewire::{LabelledGraph, Rewired, Split, UNLABELLED};
use serde_json::{Value, json};

use super::rewire::{self, RuleName};
use super::train::{DeviceChoice, progress_bar};
use crate::paths::{check_outputs, table_separator};
use crate::{interrupt, output};

#[derive(clap::Args)]
#[command(mut_group("Settings", |cascades| cascades.requires("rewire")))]
pub struct Args {
    /// The arrays node_features, node_labels, edges, train_masks, val_masks and test_masks
    #[arg(value_name = "DATA.npz")]
    data: PathBuf,
    /// mlp, gcn, gps (GraphGPS), nag (NAGphormer), vcr (VCR-Graphormer) or cr (CR-Graphormer)
    #[arg(long, default_value = "gcn")]
    model: Model,
    /// Run on the cascade graph of this rule, in place of the original
    #[arg(long, value_name = "RULE")]
    rewire: Option<RuleName>,
    /// Only this split, from 0 [default: each in turn]
    #[arg(long, value_name = "K")]
    split: Option<usize>,
    /// Write every node's predicted class in each split, as a table (.tsv or .csv)
    #[arg(short = 'o', long, visible_alias = "output", value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Seeds the cascades, the first weights and the batches
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    device: DeviceChoice,
    #[command(flatten)]
    sizes: Sizes,
    #[command(flatten)]
    cascades: rewire::Settings,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training (each model has its own defaults)")]
struct Sizes {
    /// The width of the hidden layers
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// The number of layers
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// The number of attention heads, which must divide the width
    #[arg(long, value_name = "N")]
    heads: Option<usize>,
    /// The number of hop tokens of nag, vcr and cr
    #[arg(long, value_name = "N")]
    hops: Option<usize>,
    /// The most nodes in one update of nag, vcr and cr; a small training set gets smaller batches
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// The share of hidden values that training drops
    #[arg(long, value_name = "RATE")]
    dropout: Option<f32>,
    /// Adam's learning rate
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// The multiple of each weight that is added to its gradient
    #[arg(long, value_name = "X")]
    weight_decay: Option<f64>,
    /// The most passes over the training nodes
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Stop after this many epochs without gain on the validation nodes
    #[arg(long, value_name = "EPOCHS")]
    patience: Option<usize>,
}

impl Args {
    fn settings(&self) -> anyhow::Result<Settings> {
        let (given, default) = (&self.sizes, self.model.settings());
        Ok(Settings {
            model: self.model,
            width: given.width.unwrap_or(default.width),
            layers: given.layers.unwrap_or(default.layers),
            heads: given.heads.unwrap_or(default.heads),
            hops: given.hops.unwrap_or(default.hops),
            batch_size: given.batch_size.unwrap_or(default.batch_size),
            dropout: given.dropout.unwrap_or(default.dropout),
            learning_rate: given.learning_rate.unwrap_or(default.learning_rate),
            weight_decay: given.weight_decay.unwrap_or(default.weight_decay),
            epochs: given.epochs.unwrap_or(default.epochs),
            patience: given.patience.unwrap_or(default.patience),
            seed: self.seed,
            device: self.device.open()?,
            cancel: interrupt::token(),
        })
    }

    fn splits(&self, count: usize) -> anyhow::Result<std::ops::Range<usize>> {
        ensure!(count > 0, "{} has no splits", self.data.display());
        let Some(split) = self.split else { return Ok(0..count) };
        ensure!(split < count, "there is no split {split}; the file has {count}, from 0");
        Ok(split..split + 1)
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    check_outputs(&args.predictions, [&args.data])?;
    args.predictions.as_deref().map(table_separator).transpose()?;
    let settings = args.settings()?;
    settings.check()?;
    let start = Instant::now();
    let data = LabelledGraph::read(&args.data).with_context(|| args.data.display().to_string())?;
    let splits = args.splits(data.splits.len())?;
    let read_seconds = start.elapsed().as_secs_f64();
    let graph = match args.rewire {
        Some(rule) => args.cascades.rewire(&data.graph, rule, args.seed)?,
        None => Rewired::unchanged(data.graph.clone()),
    };
    let epochs = settings.epochs;
    let classifier = Classifier::new(&data, &graph, settings)?;

    let (mut output, mut fits) = (output::lock(), Vec::new());
    for split in splits {
        note_unlabelled(split, &data);
        let bar = progress_bar(epochs, "epochs");
        let fit = classifier.fit_observed(&data.splits[split], |_| bar.inc(1));
        bar.finish_and_clear();
        let fit = fit.with_context(|| format!("split {split}"))?;
        // A split that was cut short would drag down the mean of the finished ones.
        let is_cut_short = fit.history.stop == Stop::Cancelled;
        if !is_cut_short || fits.is_empty() {
            if !json {
                describe(&mut *output, split, &fit)?;
            }
            fits.push((split, fit));
        }
        if is_cut_short {
            break;
        }
    }
    let solve_seconds = start.elapsed().as_secs_f64() - read_seconds;

    let tests: Vec<f64> = fits.iter().map(|(_, fit)| fit.test_accuracy).collect();
    let (mean, spread) = (metrics::mean(tests.iter().copied()), metrics::variance(&tests).sqrt());
    let majority = metrics::mean(fits.iter().map(|(_, fit)| fit.majority_accuracy));
    if json {
        let report = json!({
            "model": args.model.name(),
            "test_accuracy": mean,
            "test_accuracy_spread": spread,
            "majority_accuracy": majority,
            "splits": fits.iter().map(as_json).collect::<Value>(),
            "read_seconds": read_seconds,
            "solve_seconds": solve_seconds,
        });
        writeln!(output, "{report}")?;
    } else {
        let [mean, spread, majority] = [mean, spread, majority].map(percent);
        let spread = if fits.len() > 1 { format!(" ± {spread}") } else { String::new() };
        let model = args.model;
        writeln!(
            output,
            "{model}: test accuracy {mean}{spread}; the commonest class gets {majority}"
        )?;
    }
    let Some(mut path) = args.predictions.clone() else { return Ok(()) };
    let separator = table_separator(&path)?.into();
    if interrupt::happened() {
        path.add_extension("partial");
        output::note(format_args!("interrupted; the predictions go to {}", path.display()));
    }
    Writer::write_file(&path, |file| write_predictions(file, &fits, separator))
        .with_context(|| format!("{} was not written", path.display()))
}

fn note_unlabelled(split: usize, data: &LabelledGraph) {
    let Split { train, validation, test } = &data.splits[split];
    let nodes = train.iter().chain(validation).chain(test);
    let count = nodes.filter(|&&node| data.classes[node as usize] == UNLABELLED).count();
    if count > 0 {
        output::note(format_args!(
            "note: split {split} names {count} unlabelled nodes, which are predicted but neither \
             trained on nor scored"
        ));
    }
}

fn percent(share: f64) -> String {
    if share.is_nan() { "undefined".into() } else { format!("{:.1}%", 100.0 * share) }
}

fn describe(output: &mut impl Write, split: usize, fit: &Fit) -> io::Result<()> {
    let [test, validation] = [fit.test_accuracy, fit.validation_accuracy].map(percent);
    let (kept, all) = (fit.history.kept_epoch, fit.history.epochs.len());
    writeln!(output, "split {split}: test {test}, validation {validation}, epoch {kept} of {all}")?;
    output.flush()
}

fn as_json((split, fit): &(usize, Fit)) -> Value {
    let epochs = &fit.history.epochs;
    json!({
        "split": split,
        "test_accuracy": fit.test_accuracy,
        "validation_accuracy": fit.validation_accuracy,
        "train_accuracy": fit.train_accuracy,
        "epochs": epochs.len(),
        "kept_epoch": fit.history.kept_epoch,
        "epoch_seconds": metrics::mean(epochs.iter().map(|epoch| epoch.seconds)),
        "stop": fit.history.stop,
    })
}

/// A row for each node, and a column for each split.
fn write_predictions(
    mut file: impl Write,
    fits: &[(usize, Fit)],
    separator: char,
) -> io::Result<()> {
    write!(file, "node")?;
    fits.iter().try_for_each(|(split, _)| write!(file, "{separator}split_{split}"))?;
    for node in 0..fits.first().map_or(0, |(_, fit)| fit.predictions.len()) {
        write!(file, "\n{node}")?;
        fits.iter()
            .try_for_each(|(_, fit)| write!(file, "{separator}{}", fit.predictions[node]))?;
    }
    writeln!(file)
}
