//! The stack as one candle operator, parallel over the images of a batch.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use candle_core::{CpuStorage, CustomOp2, Layout, Result, Shape, Tensor};
use pulp::Arch;
use rayon::prelude::*;

use super::Block;
use super::backward::{Backward, Routes};
use super::forward::{Forward, Tiles, transform_filters};
use crate::cpu::{Aligned, Locked, floats};

/// Images in one parallel job. It is fixed, so that sums do not depend on the thread count.
const IMAGES_PER_JOB: usize = 8;

/// One block's result for one image.
pub(super) struct Activation {
    pub(super) values: Aligned,
    /// Which corner of its pooling window each value came from, row by row.
    pub(super) corners: Vec<u8>,
}

/// One image's activations, by block.
type Trace = Vec<Activation>;

pub(super) struct Plan {
    pub(super) blocks: Vec<Block>,
    /// Traces of earlier calls. Fresh ones would cost a page fault for every 4 kB.
    spare_traces: Mutex<Vec<Trace>>,
}

impl Plan {
    pub(super) fn new(blocks: Vec<Block>) -> Self {
        Self { blocks, spare_traces: Mutex::default() }
    }

    fn take_trace(&self) -> Trace {
        let spare = lock(&self.spare_traces).pop();
        spare.unwrap_or_else(|| {
            let lengths = self.blocks.iter().map(|block| block.output.value_count());
            lengths.map(|n| Activation { values: Aligned::zeros(n), corners: vec![0; n] }).collect()
        })
    }

    /// The number of values in one image, and in its output.
    fn lengths(&self) -> (usize, usize) {
        (self.blocks[0].input.value_count(), self.last().output.value_count())
    }

    fn last(&self) -> &Block {
        &self.blocks[self.blocks.len() - 1]
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One call of the stack. Its second argument is all weights and biases, end to end.
pub(super) struct FusedStack {
    plan: Arc<Plan>,
    arch: Arch,
    keeps_traces: bool,
    traces: Mutex<Vec<Trace>>,
}

impl FusedStack {
    pub(super) fn new(plan: Arc<Plan>, arch: Arch, keeps_traces: bool) -> Self {
        Self { plan, arch, keeps_traces, traces: Mutex::default() }
    }

    fn forward_job(&self, filters: &[Aligned], images: &[f32], outputs: &mut [f32]) -> Vec<Trace> {
        let (image_length, output_length) = self.plan.lengths();
        let mut tiles = Tiles::new(&self.plan.blocks);
        let mut traces = Vec::new();
        for (image, output) in images.chunks(image_length).zip(outputs.chunks_mut(output_length)) {
            let mut trace = self.plan.take_trace();
            let mut input = image;
            for ((block, filters), result) in self.plan.blocks.iter().zip(filters).zip(&mut trace) {
                self.arch.dispatch(Forward { block, filters, input, result, tiles: &mut tiles });
                input = &result.values;
            }
            output.copy_from_slice(input);
            match self.keeps_traces {
                true => traces.push(trace),
                false => lock(&self.plan.spare_traces).push(trace),
            }
        }
        traces
    }

    /// Returns the gradient of the parameters, and that of the images if it is wanted.
    fn backward_job(
        &self,
        parameters: &[f32],
        (images, traces, slopes): (&[f32], &[Trace], &[f32]),
        wants_images: bool,
    ) -> (Aligned, Vec<f32>) {
        let (image_length, output_length) = self.plan.lengths();
        let blocks = &self.plan.blocks;
        let (mut of_parameters, mut of_images) = (Aligned::zeros(parameters.len()), Vec::new());
        let mut of_inputs: Vec<_> =
            blocks.iter().map(|block| Aligned::zeros(block.input.value_count())).collect();
        let mut routes = Routes::default();
        let images = images.chunks(image_length).zip(traces).zip(slopes.chunks(output_length));
        for ((image, trace), mut slopes) in images {
            for (index, (block, of_input)) in blocks.iter().zip(&mut of_inputs).enumerate().rev() {
                self.arch.dispatch(Backward {
                    block,
                    weights: &parameters[block.parameter_range()],
                    input: index.checked_sub(1).map_or(image, |before| &trace[before].values),
                    result: &trace[index],
                    slopes,
                    of_parameters: &mut of_parameters[block.parameter_range()],
                    of_input: (index > 0 || wants_images).then_some(&mut of_input[..]),
                    routes: &mut routes,
                });
                slopes = of_input;
            }
            if wants_images {
                of_images.extend_from_slice(slopes);
            }
        }
        (of_parameters, of_images)
    }
}

impl Drop for FusedStack {
    fn drop(&mut self) {
        lock(&self.plan.spare_traces).append(&mut lock(&self.traces));
    }
}

impl CustomOp2 for FusedStack {
    fn name(&self) -> &'static str {
        "conv-stack"
    }

    fn cpu_fwd(
        &self,
        images: &CpuStorage,
        image_layout: &Layout,
        parameters: &CpuStorage,
        parameter_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (images, parameters) =
            (floats(images, image_layout)?, floats(parameters, parameter_layout)?);
        let (image_length, output_length) = self.plan.lengths();
        let transform =
            |block: &Block| transform_filters(block, &parameters[block.parameter_range()]);
        let filters: Vec<_> = self.plan.blocks.iter().map(transform).collect();
        let batch = images.len() / image_length;
        let mut outputs = vec![0.0; batch * output_length];
        let traces = images
            .par_chunks(IMAGES_PER_JOB * image_length)
            .zip(outputs.par_chunks_mut(IMAGES_PER_JOB * output_length))
            .flat_map_iter(|(images, outputs)| self.forward_job(&filters, images, outputs))
            .collect();
        *lock(&self.traces) = traces;
        let last = self.plan.last().output;
        Ok((CpuStorage::F32(outputs), (batch, last.height, last.width, last.channels).into()))
    }

    fn bwd(
        &self,
        images: &Tensor,
        parameters: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let (image_length, output_length) = self.plan.lengths();
        let gradient = gradient.contiguous()?;
        let (pixels, slopes) = (Locked::new(images), Locked::new(&gradient));
        let weights = Aligned::copy_of(Locked::new(parameters).floats()?);
        let traces = lock(&self.traces);
        let jobs: Vec<_> = (
            pixels.floats()?.par_chunks(IMAGES_PER_JOB * image_length),
            traces.par_chunks(IMAGES_PER_JOB),
            slopes.floats()?.par_chunks(IMAGES_PER_JOB * output_length),
        )
            .into_par_iter()
            .map(|job| self.backward_job(&weights, job, images.track_op()))
            .collect();
        let (mut of_parameters, mut of_images) = (vec![0.0f32; weights.len()], Vec::new());
        for (part, of_job_images) in jobs {
            of_parameters.iter_mut().zip(part.iter()).for_each(|(sum, slope)| *sum += slope);
            of_images.extend(of_job_images);
        }
        let like =
            |tensor: &Tensor, values| Tensor::from_vec(values, tensor.shape(), tensor.device());
        let of_images = images.track_op().then(|| like(images, of_images)).transpose()?;
        Ok((of_images, Some(like(parameters, of_parameters)?)))
    }
}
