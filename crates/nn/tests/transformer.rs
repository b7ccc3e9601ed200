//! The fused transformer parts, against plain candle and finite differences.

use graphsieve_nn::candle::{Device, Tensor};
use graphsieve_nn::{
    Init, Parameters, Pass, Readout, Result, SelfAttention, TransformerLayer, gradient_error, loss,
    softmax,
};

fn largest(values: &Tensor) -> Result<f32> {
    Ok(values.abs()?.max_all()?.to_scalar()?)
}

#[test]
fn fused_and_plain_layers_have_the_same_values_and_gradients() -> Result<()> {
    let shapes = [(3, 2, 8, 1), (5, 7, 12, 4), (2, 22, 32, 4), (1, 300, 40, 2), (150, 12, 16, 2)];
    for (groups, tokens, width, heads) in shapes {
        let mut parameters = Parameters::seeded(2, &Device::Cpu);
        let input = parameters.add("input", (groups, tokens, width), Init::Uniform(2.0))?;
        let layer = TransformerLayer::new(&mut parameters, "layer", width, heads)?;
        let readout = Readout::new(&mut parameters, "readout", width)?;
        let run = |mut pass: Pass| readout.forward(&layer.forward(&input, 0.2, &mut pass)?, &pass);
        let (fused, plain) = (run(Pass::training(1))?, run(Pass::training(1).plain())?);
        assert!(largest(&(&fused - &plain)?)? < 1e-3);
        let (fused, plain) =
            (loss::squared(&fused)?.backward()?, loss::squared(&plain)?.backward()?);
        for (name, value) in parameters.iter() {
            let (fused, plain) = (fused.get(value).unwrap(), plain.get(value).unwrap());
            assert!(
                largest(&(fused - plain)?)? < 1e-3 * largest(plain)? + 1e-6,
                "{name}, {tokens} tokens"
            );
        }
    }
    Ok(())
}

#[test]
fn gradients_match_finite_differences() -> Result<()> {
    let mut parameters = Parameters::seeded(3, &Device::Cpu);
    let input = parameters.add("input", (2, 5, 6), Init::Uniform(2.0))?;
    let layer = TransformerLayer::new(&mut parameters, "layer", 6, 2)?;
    let loss = || loss::squared(&softmax(&layer.forward(&input, 0.0, &mut Pass::training(0))?)?);
    let error = gradient_error(&parameters, 20, 0.01, loss)?;
    assert!(error.1 < 0.02, "{error:?}");
    Ok(())
}

#[test]
fn huge_scores_stay_finite_and_bad_shapes_are_errors() -> Result<()> {
    let mut parameters = Parameters::seeded(4, &Device::Cpu);
    let input = parameters.add("input", (1, 9, 8), Init::Uniform(1e4))?;
    let attention = SelfAttention::new(&mut parameters, "attention", 8, 2)?;
    let output = attention.forward(&input, &Pass::training(0))?;
    let gradients = output.sum_all()?.backward()?;
    assert!(gradients.get(&input).unwrap().sum_all()?.to_scalar::<f32>()?.is_finite());
    assert!(SelfAttention::new(&mut parameters, "odd", 8, 3).is_err());
    assert!(attention.forward(&input.narrow(1, 0, 0)?, &Pass::inference()).is_err());
    Ok(())
}
