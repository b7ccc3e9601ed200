use graphsieve_nn::candle::Tensor;
use graphsieve_nn::{ConvShape, ConvStack, Init, Linear, Parameters, Pass, Result, loss};

use crate::input::{Batch, Input, SIZE_FEATURES};
use crate::{Design, Encoding};

/// Images in one forward pass of inference.
pub(crate) const INFERENCE_BATCH: usize = 256;

const REFINER_WIDTH: usize = 32;

/// The layers of a [`Design`].
pub(crate) struct Network {
    pub(crate) design: Design,
    pub(crate) parameters: Parameters,
    image: Option<(ConvStack, Linear)>,
    hidden: Vec<Linear>,
    output: Linear,
    /// With the sorted encoding, a second head that is also told the greedy set's size, and
    /// predicts by how much that falls short. The raw output does not depend on it.
    refiner: Option<[Linear; 2]>,
}

/// The outputs for one graph, or for a batch as columns.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Outputs<T> {
    pub(crate) raw: T,
    pub(crate) refined: T,
}

impl Network {
    pub(crate) fn new(design: Design, mut parameters: Parameters) -> Result<Self> {
        design.check()?;
        let is_sorted = design.encoding == Encoding::Sorted;
        let mut image = None;
        if design.image_features > 0 {
            let shape =
                ConvShape { height: design.image_size, width: design.image_size, channels: 1 };
            let stack =
                ConvStack::new(&mut parameters, "conv", shape, &design.filters, design.pool)?;
            let inputs = stack.output_shape().value_count();
            let dense = Linear::new(&mut parameters, "dense", inputs, design.image_features)?;
            image = Some((stack, dense));
        }
        let mut width = design.image_features + if is_sorted { SIZE_FEATURES } else { 0 };
        let mut hidden = Vec::new();
        for (index, &next) in design.dense_widths.iter().enumerate() {
            hidden.push(Linear::new(&mut parameters, &format!("hidden.{index}"), width, next)?);
            width = next;
        }
        // A correction should start near zero.
        let init = if is_sorted { Init::Uniform(0.01) } else { Init::glorot(width, 1) };
        let output = Linear::with_init(&mut parameters, "output", width, 1, init)?;
        let mut refiner = None;
        if is_sorted {
            refiner = Some([
                Linear::new(
                    &mut parameters,
                    "refiner.0",
                    width + SIZE_FEATURES + 2,
                    REFINER_WIDTH,
                )?,
                Linear::with_init(&mut parameters, "refiner.1", REFINER_WIDTH, 1, init)?,
            ]);
        }
        Ok(Self { design, parameters, image, hidden, output, refiner })
    }

    fn forward(&self, inputs: &[&Input], pass: &Pass) -> Result<Outputs<Tensor>> {
        let batch = Batch::new(inputs, &self.design, self.parameters.device())?;
        let mut parts = Vec::new();
        if let Some((stack, dense)) = &self.image {
            let maps = stack.forward(&batch.images, pass)?.flatten_from(1)?;
            parts.push(pass.relu(&dense.forward(&maps, pass)?)?);
        }
        if self.design.encoding == Encoding::Sorted {
            parts.push(batch.sizes.clone());
        }
        let mut features = Tensor::cat(&parts, 1)?;
        for layer in &self.hidden {
            features = pass.relu(&layer.forward(&features, pass)?)?;
        }
        let output = self.output.forward(&features, pass)?;
        let Some([first, second]) = &self.refiner else {
            return Ok(Outputs { raw: output.clone(), refined: output });
        };
        let raw = (output.exp()? * &batch.expected)?;
        let scale = batch.greedy.sqrt()?;
        let [above_raw, above_expected] =
            [&raw, &batch.expected].map(|guess| (guess - &batch.greedy)? / &scale);
        let features = Tensor::cat(&[features, batch.sizes, above_raw?, above_expected?], 1)?;
        let shortfall = second.forward(&pass.relu(&first.forward(&features, pass)?)?, pass)?;
        Ok(Outputs { raw, refined: ((shortfall * scale)? + batch.greedy)? })
    }

    pub(crate) fn predict(&self, inputs: &[&Input]) -> Result<Vec<Outputs<f64>>> {
        let mut predictions = Vec::with_capacity(inputs.len());
        for batch in inputs.chunks(INFERENCE_BATCH) {
            let Outputs { raw, refined } = self.forward(batch, &Pass::inference())?;
            let pairs = Tensor::cat(&[raw, refined], 1)?.to_vec2::<f32>()?;
            let outputs =
                |pair: &Vec<f32>| Outputs { raw: pair[0].into(), refined: pair[1].into() };
            predictions.extend(pairs.iter().map(outputs));
        }
        Ok(predictions)
    }

    /// The mean loss, and the raw outputs.
    pub(crate) fn loss(
        &self,
        inputs: &[&Input],
        labels: &[f32],
        pass: &Pass,
    ) -> Result<[Tensor; 2]> {
        let Outputs { raw, refined } = self.forward(inputs, pass)?;
        let labels = Tensor::from_slice(labels, (labels.len(), 1), raw.device())?;
        if self.refiner.is_none() {
            return Ok([loss::squared(&(&raw - labels)?)?, raw]);
        }
        // Dividing by the root balances absolute errors on small numbers against relative errors
        // on large ones. A narrow Huber loss aims at the median, which is the likeliest integer.
        const THRESHOLD: f32 = 0.05;
        let scale = labels.maximum(1.0)?.sqrt()?;
        let loss_of = |output: &Tensor| loss::huber(&((output - &labels)? / &scale)?, THRESHOLD);
        let total = (loss_of(&raw)? + (loss_of(&refined)? * 0.5)?)?;
        Ok([(total / f64::from(THRESHOLD))?, raw])
    }
}

#[cfg(test)]
mod tests {
    use graphsieve_graph::Graph;
    use graphsieve_nn::candle::Device;
    use graphsieve_nn::gradient_error;

    use super::*;

    #[test]
    fn every_parameter_has_the_right_gradient() -> crate::error::Result<()> {
        for (design, pool) in
            [(Design::published(), true), (Design::published(), false), (Design::default(), true)]
        {
            // An odd side, and padding that ties many pooling windows.
            let design = Design { image_size: 13, filters: vec![16, 16], pool, ..design };
            let network = Network::new(design, Parameters::seeded(3, &Device::Cpu))?;
            // A zero bias puts all the padding on the ReLU's kink, and tiny last layers leave
            // the others' differences below rounding.
            for (name, value) in network.parameters.iter() {
                if name.ends_with("bias") || ["output.weight", "refiner.1.weight"].contains(&name) {
                    value.set(&(value.detach() + 0.05)?)?;
                }
            }
            let encode = |node_count| {
                let graph = Graph::from_predicate(node_count, |u, v| (u * v + u) % 3 == 1)?;
                let mut input = Input::new(&graph, &network.design)?;
                if network.design.encoding == Encoding::Published {
                    // Pixels of 255 give a loss whose rounding swamps the differences.
                    input.levels.iter_mut().for_each(|level| *level = level.div_ceil(100));
                }
                crate::error::Result::Ok(input)
            };
            let inputs = [&encode(7)?, &encode(21)?];
            let (name, error) = gradient_error(&network.parameters, 24, 5e-4, || {
                let [loss, _] = network.loss(&inputs, &[1.0, 2.0], &Pass::training(0))?;
                Ok(loss)
            })?;
            assert!(error < 0.03, "{name} is off by {error} in {:?}", network.design);
        }
        Ok(())
    }
}
