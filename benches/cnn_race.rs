//! graphsieve's side of `race_cnn.py`: times the published network on that script's weights and
//! images, and prints the timings and outputs as JSON.

use std::error::Error;
use std::time::Instant;

use graphsieve::nn::candle::{Device, Tensor, safetensors};
use graphsieve::nn::{self, Adam, ConvShape, ConvStack, Linear, Parameters, Pass, WeightDecay};

fn median_milliseconds(repeats: usize, mut run: impl FnMut() -> nn::Result<()>) -> nn::Result<f64> {
    let mut times = Vec::new();
    for _ in 0..repeats {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[repeats / 2])
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::var_os("CNN_RACE_TENSORS") else {
        eprintln!("cnn_race is run by benches/race_cnn.py");
        return Ok(());
    };
    let tensors = safetensors::load(path, &Device::Cpu)?;
    let (images, labels) = (tensors["images"].clone(), tensors["labels"].clone());
    let mut parameters = Parameters::saved(tensors.into_iter().collect(), &Device::Cpu);
    let shape = ConvShape { height: 64, width: 64, channels: 1 };
    let stack = ConvStack::new(&mut parameters, "conv", shape, &[32, 64, 64], true)?;
    let dense = Linear::new(&mut parameters, "dense", stack.output_shape().value_count(), 64)?;
    let output = Linear::new(&mut parameters, "output", 64, 1)?;
    let forward = |images: &Tensor, pass: Pass| {
        let maps = stack.forward(images, &pass)?.flatten_from(1)?;
        output.forward(&pass.relu(&dense.forward(&maps, &pass)?)?, &pass)
    };

    let outputs: Vec<f32> = forward(&images, Pass::inference())?.flatten_all()?.to_vec1()?;
    let first = images.narrow(0, 0, 1)?;
    let single = median_milliseconds(200, || forward(&first, Pass::inference()).map(drop))?;
    let batch = median_milliseconds(30, || forward(&images, Pass::inference()).map(drop))?;
    let (mut adam, mut losses) = (Adam::new(&parameters, WeightDecay::None)?, Vec::new());
    let step = median_milliseconds(30, || {
        let loss = nn::loss::squared(&(forward(&images, Pass::training(0))? - &labels)?)?;
        losses.push(loss.to_scalar::<f32>()?);
        adam.step(&parameters, &loss.backward()?, 0.001)
    })?;
    let report = serde_json::json!({
        "single": single, "batch": batch, "step": step, "outputs": outputs, "losses": losses,
    });
    println!("{report}");
    Ok(())
}
