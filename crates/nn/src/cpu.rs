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
