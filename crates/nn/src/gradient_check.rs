use candle_core::Tensor;

use crate::{ModelError, Parameters, Result};

/// Compares the gradient of `loss` with finite differences of `step`, for testing layers.
///
/// It probes up to `probes` evenly spread values of each parameter, and returns the worst
/// parameter's name with its error relative to the size of its gradient. In `f32`, a right
/// gradient gives about 0.01 or less. A parameter that gets no gradient is an error.
pub fn gradient_error(
    parameters: &Parameters,
    probes: usize,
    step: f32,
    loss: impl Fn() -> Result<Tensor>,
) -> Result<(String, f64)> {
    let centre = loss()?;
    let (gradients, centre) = (centre.backward()?, f64::from(centre.to_scalar::<f32>()?));
    let mut worst = (String::new(), 0.0f64);
    for (name, variable) in parameters.iter() {
        let gradient = gradients
            .get(variable)
            .ok_or_else(|| ModelError::Invalid(format!("the parameter {name} got no gradient")))?;
        let gradient: Vec<f32> = gradient.flatten_all()?.to_vec1()?;
        let original: Vec<f32> = variable.flatten_all()?.to_vec1()?;
        let loss_with = |index: usize, change: f32| -> Result<f64> {
            let mut values = original.clone();
            values[index] += change;
            variable.set(&Tensor::from_vec(values, variable.shape(), variable.device())?)?;
            Ok(loss()?.to_scalar::<f32>()?.into())
        };
        let (mut squared_error, mut squared_size) = (0.0, f64::MIN_POSITIVE);
        // An odd stride reaches every lane and channel of a power-of-two layout.
        let stride = original.len().div_ceil(probes.max(1)) | 1;
        for index in (0..original.len()).step_by(stride) {
            let above = (loss_with(index, step)? - centre) / f64::from(step);
            let below = (centre - loss_with(index, -step)?) / f64::from(step);
            let claimed = f64::from(gradient[index]);
            // A kink of a ReLU or a maximum within the step spoils one side, but not the other.
            let nearer =
                |a: f64, b: f64| if (a - claimed).abs() < (b - claimed).abs() { a } else { b };
            let measured = nearer(nearer(above, below), (above + below) / 2.0);
            squared_error += (measured - claimed).powi(2);
            squared_size += measured.abs().max(claimed.abs()).powi(2);
        }
        variable.set(&Tensor::from_vec(original, variable.shape(), variable.device())?)?;
        let error = (squared_error / squared_size).sqrt();
        if error.is_nan() || error > worst.1 {
            worst = (name.to_owned(), error);
        }
    }
    Ok(worst)
}
