use candle_core::{Device, Tensor};

use super::{ConvShape, ConvStack};
use crate::cpu::every_arch;
use crate::{Init, Parameters, Pass, Result, gradient_error};

fn noise(seed: u64, shape: &[usize]) -> Result<Tensor> {
    Ok(Parameters::seeded(seed, &Device::Cpu).add("noise", shape, Init::Uniform(1.0))?.detach())
}

/// A stack with biases away from 0, where the ReLU has no derivative.
fn stack(input: ConvShape, filters: &[usize], pool: bool) -> Result<(Parameters, ConvStack)> {
    let mut parameters = Parameters::seeded(7, &Device::Cpu);
    let stack = ConvStack::new(&mut parameters, "conv", input, filters, pool)?;
    for (_, bias) in parameters.iter().filter(|(name, _)| name.ends_with("bias")) {
        let signs = noise(3, bias.dims())?.sign()?;
        bias.set(&(signs * 0.1)?)?;
    }
    Ok((parameters, stack))
}

fn weighted_sum(output: &Tensor) -> Result<Tensor> {
    Ok((output * noise(5, output.dims())?)?.sum_all()?)
}

fn assert_close(fused: &Tensor, plain: &Tensor, what: &str) -> Result<()> {
    let largest = |tensor: Tensor| tensor.abs()?.max_all()?.to_scalar::<f32>();
    let (gap, size) = (largest((fused - plain)?)?, largest(plain.clone())?);
    assert!(size > 0.0 && gap <= 1e-4 * size, "{what}: a gap of {gap} in values up to {size}");
    Ok(())
}

/// Noise in the top left corner, and one value elsewhere, so that most pooling windows are tied.
fn padded_images(batch: usize, shape: ConvShape, padding: f64) -> Result<Tensor> {
    let corner = noise(2, &[batch, 5, 4, shape.channels])?;
    let padded = corner.pad_with_zeros(1, 0, shape.height - 5)?;
    Ok((padded.pad_with_zeros(2, 0, shape.width - 4)? + padding)?)
}

#[test]
fn fused_matches_plain_on_every_instruction_set() -> Result<()> {
    let cases: [(usize, usize, usize, &[usize], bool); 6] = [
        (23, 26, 1, &[32, 64, 16], true),
        (13, 12, 3, &[48, 16], true),
        (9, 7, 16, &[80], true),
        (4, 4, 1, &[16], true),
        (11, 12, 1, &[16, 32], false),
        (3, 5, 8, &[16], false),
    ];
    for (height, width, channels, filters, pool) in cases {
        let (mut parameters, mut stack) =
            stack(ConvShape { height, width, channels }, filters, pool)?;
        let images = parameters.add("images", (9, height, width, channels), Init::Uniform(1.0))?;
        let plain = stack.forward(&images, &Pass::training(0).plain())?;
        let plain_gradients = weighted_sum(&plain)?.backward()?;
        for arch in every_arch() {
            stack.arch = arch;
            assert_close(&stack.forward(&images.detach(), &Pass::inference())?, &plain, "output")?;
            for images in [images.clone(), images.detach()] {
                let gradients =
                    weighted_sum(&stack.forward(&images, &Pass::training(0))?)?.backward()?;
                let tracked = |(name, _): &(&str, _)| *name != "images" || images.track_op();
                for (name, variable) in parameters.iter().filter(tracked) {
                    let (fused, plain) = (gradients.get(variable), plain_gradients.get(variable));
                    assert_close(fused.unwrap(), plain.unwrap(), &format!("{name}, {filters:?}"))?;
                }
            }
        }
    }
    Ok(())
}

#[test]
fn gradients_match_finite_differences_with_ties_and_odd_sizes() -> Result<()> {
    let shape = ConvShape { height: 13, width: 15, channels: 1 };
    for (pool, padding) in [(true, 0.0), (true, 0.7), (false, 0.7)] {
        let (parameters, stack) = stack(shape, &[16, 16], pool)?;
        let images = padded_images(2, shape, padding)?;
        for plain in [false, true] {
            let (name, error) = gradient_error(&parameters, 48, 2e-4, || {
                let pass = if plain { Pass::training(0).plain() } else { Pass::training(0) };
                weighted_sum(&stack.forward(&images, &pass)?)
            })?;
            assert!(error < 0.03, "{name} is off by {error} (pool {pool}, plain {plain})");
        }
    }
    Ok(())
}

#[test]
fn wrong_shapes_are_errors() -> Result<()> {
    let shape = ConvShape { height: 8, width: 8, channels: 1 };
    assert!(stack(shape, &[16, 16], true).is_err());
    let (_, stack) = stack(shape, &[16], true)?;
    assert!(stack.forward(&noise(0, &[1, 8, 9, 1])?, &Pass::inference()).is_err());
    Ok(())
}
