//! Access to CPU tensors as slices, for the fused operators.

use std::ops::{Deref, DerefMut};

use candle_core::{CpuStorage, Layout, Result, Storage, StorageRef, Tensor, bail};

/// The values of a contiguous `f32` tensor, as an operator's forward pass receives it.
pub(crate) fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => bail!("a fused operator needs contiguous tensors"),
    }
}

/// A read lock on a contiguous CPU tensor, for an operator's backward pass.
pub(crate) struct Locked<'a>(StorageRef<'a>, &'a Layout);

impl<'a> Locked<'a> {
    pub(crate) fn new(tensor: &'a Tensor) -> Self {
        let (storage, layout) = tensor.storage_and_layout();
        Self(storage, layout)
    }

    pub(crate) fn floats(&self) -> Result<&[f32]> {
        match &*self.0 {
            Storage::Cpu(storage) => floats(storage, self.1),
            _ => bail!("a fused operator needs CPU tensors"),
        }
    }
}

/// Floats that start on a cache line, so that no vector load straddles two.
pub(crate) struct Aligned {
    padded: Vec<f32>,
    start: usize,
}

impl Aligned {
    pub(crate) fn zeros(len: usize) -> Self {
        const LINE_FLOATS: usize = 16;
        let mut padded = vec![0.0f32; len + LINE_FLOATS];
        let start = padded.as_ptr().align_offset(4 * LINE_FLOATS).min(LINE_FLOATS);
        padded.truncate(start + len);
        Self { padded, start }
    }

    pub(crate) fn copy_of(values: &[f32]) -> Self {
        let mut copy = Self::zeros(values.len());
        copy.copy_from_slice(values);
        copy
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.padded[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.padded[self.start..]
    }
}

/// The gradient of an operator's argument, which is computed only if something needs it.
pub(crate) fn gradient_of(
    argument: &Tensor,
    values: impl FnOnce() -> Vec<f32>,
) -> Result<Option<Tensor>> {
    let gradient = || Tensor::from_vec(values(), argument.shape(), argument.device());
    argument.track_op().then(gradient).transpose()
}

/// The sum of the rows of `width` values. It is kept in `f64`, since long `f32` sums drift.
pub(crate) fn column_sums(values: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0f64; width];
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for row in values.chunks_exact(width) {
                sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
            }
        },
    );
    sums.into_iter().map(|sum| sum as f32).collect()
}

/// Every instruction set that this machine can run.
#[cfg(test)]
pub(crate) fn every_arch() -> Vec<pulp::Arch> {
    let mut found = vec![pulp::Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    found.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
    found.push(pulp::Arch::new());
    found
}
