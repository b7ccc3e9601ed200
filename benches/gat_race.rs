//! graphsieve's side of `race_gat.py`: times two attention layers on that script's graph and
//! weights, and prints the timings, the peak memory and the results as JSON.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use graphsieve::Graph;
use graphsieve::nn::candle::{Device, safetensors};
use graphsieve::nn::{self, Adam, GatLayer, GatShape, Parameters, Pass, WeightDecay};

const REPEATS: usize = 5;

/// The median seconds of `run`, and the process's peak memory so far in MB.
fn measure(mut run: impl FnMut() -> nn::Result<()>) -> Result<[f64; 2], Box<dyn Error>> {
    let mut times = Vec::new();
    for _ in 0..REPEATS {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok([times[REPEATS / 2], peak.ok_or("no VmHWM")?.trim().parse::<f64>()? / 1024.0])
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::var_os("GAT_RACE_TENSORS") else {
        eprintln!("gat_race is run by benches/race_gat.py");
        return Ok(());
    };
    let mut tensors = safetensors::load(path, &Device::Cpu)?;
    let (input, labels) = (tensors["input"].clone(), tensors["labels"].clone());
    let ends = tensors.remove("edges").ok_or("no edges")?.flatten_all()?.to_vec1::<i64>()?;
    let edges = ends.as_chunks().0.iter().map(|&[u, v]| (u as u32, v as u32));
    let graph = Arc::new(Graph::from_edges(input.dim(0)?, edges)?);
    drop(ends);

    let (heads, units) = tensors["first.source"].dims2()?;
    let mut parameters = Parameters::saved(tensors.into_iter().collect(), &Device::Cpu);
    let shape = GatShape { inputs: input.dim(1)?, heads, units, skip: false, elu: true };
    let first = GatLayer::new(&mut parameters, "first", shape)?;
    let shape = GatShape { inputs: shape.outputs(), elu: false, ..shape };
    let second = GatLayer::new(&mut parameters, "second", shape)?;
    let forward = |pass| second.forward(&graph, &first.forward(&graph, &input, &pass)?, &pass);

    let outputs = forward(Pass::inference())?.narrow(0, 0, 20)?.flatten_all()?.to_vec1::<f32>()?;
    let inference = measure(|| forward(Pass::inference()).map(drop))?;
    let (mut adam, mut losses) = (Adam::new(&parameters, WeightDecay::None)?, Vec::new());
    let training = measure(|| {
        let loss = nn::loss::squared(&(forward(Pass::training(0))? - &labels)?)?;
        losses.push(loss.to_scalar::<f32>()?);
        adam.step(&parameters, &loss.backward()?, 0.003)
    })?;
    let report = serde_json::json!({
        "inference": inference, "training": training, "outputs": outputs, "losses": losses,
    });
    println!("{report}");
    Ok(())
}
