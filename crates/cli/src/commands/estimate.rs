//! `graphsieve estimate`: the network's stability number.

use std::path::PathBuf;
use std::time::Instant;

use graphsieve::cnn::{Estimate, Estimator};

use super::train::{DeviceChoice, load_model};
use crate::input::Input;
use crate::{interrupt, solving};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A file from `train cnn` [default: the built-in model, for up to 256 nodes]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceChoice,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    interrupt::token();
    let device = args.device.open()?;
    let model = match &args.model {
        Some(path) => load_model(path, &device, Estimator::load)?,
        None => Estimator::shipped(&device)?,
    };
    let opened = Instant::now();
    solving::each_graph(args.input.open()?, opened, json, |job, output| {
        let guess = model.estimate(&job.file.graph)?;
        job.finish(
            job.list(output, None),
            |object| {
                object.field("estimate", guess.estimate)?;
                object.field("raw_estimate", guess.raw_estimate)?;
                object.field("interval", guess.interval)?;
                object.field("lower_bound", guess.lower_bound)?;
                object.field("upper_bound", guess.upper_bound)
            },
            || headline(&guess),
        )
    })
}

fn headline(guess: &Estimate) -> String {
    let Estimate { estimate, raw_estimate, interval, lower_bound, upper_bound, .. } = guess;
    let claim = if lower_bound == upper_bound {
        format!("stability number {estimate}, proven because the greedy bounds meet")
    } else {
        format!(
            "estimated stability number {estimate} (95% interval {} to {})\n\
             proven to lie from {lower_bound} to {upper_bound}; `stable` finds it exactly",
            interval.0, interval.1
        )
    };
    format!("{claim}\nthe network alone says {raw_estimate:.2}")
}
