//! Losses, each a mean over its inputs, that stay finite and differentiable at any finite value.

use candle_core::{D, DType, Tensor};

use crate::Result;

/// The mean of the squared residuals.
pub fn squared(residuals: &Tensor) -> Result<Tensor> {
    mean(&residuals.sqr()?)
}

/// Huber's loss: r²/2 up to `threshold`, and linear beyond it.
pub fn huber(residuals: &Tensor, threshold: f32) -> Result<Tensor> {
    // With c the clamped residual, the loss is c(r − c/2) and its derivative is c.
    let clamped = residuals.detach().clamp(-threshold, threshold)?;
    mean(&((residuals - (&clamped * 0.5)?)? * clamped)?)
}

/// Binary cross-entropy of `logits` against `targets` in [0, 1], with positives counted
/// `positive_weight` times.
pub fn binary_cross_entropy(
    logits: &Tensor,
    targets: &Tensor,
    positive_weight: f64,
) -> Result<Tensor> {
    // −ln σ(±x) = (|x| ∓ x)/2 + ln(1 + exp(−|x|)), which cannot overflow.
    let signs = logits.ge(0.0)?.to_dtype(logits.dtype())?.affine(2.0, -1.0)?;
    let sizes = (logits * signs)?;
    let tail = (sizes.neg()?.exp()? + 1.0)?.log()?;
    let if_positive = (((&sizes - logits)? * 0.5)? + &tail)?;
    let if_negative = (((&sizes + logits)? * 0.5)? + &tail)?;
    let positives = (if_positive * (targets * positive_weight)?)?;
    mean(&(positives + (if_negative * targets.affine(-1.0, 1.0)?)?)?)
}

/// Cross-entropy of `logits`, of shape `(rows, classes)`, against one `u32` class a row.
pub fn cross_entropy(logits: &Tensor, classes: &Tensor) -> Result<Tensor> {
    let shifted = logits.broadcast_sub(&logits.detach().max_keepdim(D::Minus1)?)?;
    let normaliser = shifted.exp()?.sum_keepdim(D::Minus1)?.log()?;
    mean(&(normaliser - shifted.gather(&classes.unsqueeze(1)?, 1)?)?)
}

fn mean(values: &Tensor) -> Result<Tensor> {
    // The CPU adds in sequence, which drifts in f32. Other devices add in a tree.
    let wide = if values.device().is_cpu() { DType::F64 } else { values.dtype() };
    Ok(values.to_dtype(wide)?.mean_all()?.to_dtype(values.dtype())?)
}
