//! The layer as one candle operator, parallel over blocks of nodes.
//!
//! Its arguments are the input, the joint weights and the bias. The backward pass recomputes what
//! it needs from them, so nothing is kept between the passes.

use std::sync::Arc;

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor};
use graphsieve_graph::{Graph, Node};
use pulp::Arch;
use rayon::prelude::*;

use super::GatShape;
use super::kernels::{Block, Elu, Job, Lanes, RECEIVER_EXTRAS, Walk};
use super::panel::{Columns, Panel};
use crate::cpu::{Aligned, Locked, column_sums, floats, gradient_of};
use crate::product::Matrix;

const BLOCK_NODES: usize = 512;

pub(super) struct Attention {
    graph: Arc<Graph>,
    shape: GatShape,
    arch: Arch,
    panels: Vec<Panel>,
    skip: Option<Columns>,
}

impl Attention {
    pub fn new(graph: Arc<Graph>, shape: GatShape, arch: Arch) -> Self {
        let panels = Panel::all(shape, arch.dispatch(Lanes));
        let skip = shape.skip.then(|| Columns::range(shape.skip_column(), shape.outputs()));
        Self { graph, shape, arch, panels, skip }
    }

    fn by_node<'a>(&self, values: &'a [f32], width: usize) -> Matrix<'a> {
        Matrix::new(values, self.graph.node_count(), width)
    }

    /// Adds the input times some columns of the weights to `sum`.
    fn project(&self, input: &[f32], weights: &[f32], columns: &Columns, sum: &mut [f32]) {
        let part = columns.gather(weights, self.shape.columns());
        let part = Matrix::new(&part, self.shape.inputs, columns.width);
        self.by_node(input, self.shape.inputs).add_product(part, sum);
    }

    fn table(&self, input: &[f32], weights: &[f32], panel: &Panel) -> Aligned {
        let mut table = Aligned::zeros(self.graph.node_count() * panel.columns.width);
        self.project(input, weights, &panel.columns, &mut table);
        table
    }

    /// Runs one walk for each block of nodes.
    fn walk<'a>(
        &self,
        panel: &Panel,
        table: &[f32],
        walks: impl IndexedParallelIterator<Item = Walk<'a>>,
    ) {
        let (graph, width) = (&*self.graph, self.shape.outputs());
        walks.enumerate().for_each(|(index, walk)| {
            let first = (index * BLOCK_NODES) as Node;
            self.arch.dispatch(Job(Block { graph, panel, table, first, width }, walk));
        });
    }

    /// The gradient of a panel's table, given that of the sums.
    fn table_gradient(&self, panel: &Panel, table: &[f32], slopes: &[f32]) -> Aligned {
        let receiver_width = (panel.vectors + RECEIVER_EXTRAS) * panel.lanes;
        let mut receivers = Aligned::zeros(self.graph.node_count() * receiver_width);
        let (mut gradient, block) =
            (Aligned::zeros(table.len()), BLOCK_NODES * panel.columns.width);
        let blocks = (
            slopes.par_chunks(BLOCK_NODES * self.shape.outputs()),
            receivers.par_chunks_mut(BLOCK_NODES * receiver_width),
            gradient.par_chunks_mut(block),
        );
        let receive = |(slopes, receivers, gradient)| Walk::Receive { slopes, receivers, gradient };
        self.walk(panel, table, blocks.into_par_iter().map(receive));
        let send = |gradient| Walk::Send { receivers: &receivers, gradient };
        self.walk(panel, table, gradient.par_chunks_mut(block).map(send));
        gradient
    }
}

impl CustomOp3 for Attention {
    fn name(&self) -> &'static str {
        "graph-attention"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        weights: &CpuStorage,
        weight_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (input, weights) = (floats(input, input_layout)?, floats(weights, weight_layout)?);
        let (nodes, width) = (self.graph.node_count(), self.shape.outputs());
        let mut output = floats(bias, bias_layout)?.repeat(nodes);
        self.skip.iter().for_each(|skip| self.project(input, weights, skip, &mut output));
        for panel in &self.panels {
            let blocks = output.par_chunks_mut(BLOCK_NODES * width);
            let walks = blocks.map(|output| Walk::Forward { output });
            self.walk(panel, &self.table(input, weights, panel), walks);
        }
        if self.shape.elu {
            output.par_chunks_mut(1 << 16).for_each(|values| self.arch.dispatch(Elu(values)));
        }
        Ok((CpuStorage::F32(output), (nodes, width).into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weights: &Tensor,
        bias: &Tensor,
        output: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradient = gradient.contiguous()?;
        let locks = [input, weights, output, &gradient].map(Locked::new);
        let [values, joint, outputs, slopes] = locks.each_ref().map(Locked::floats);
        let (values, joint, outputs, mut slopes) = (values?, joint?, outputs?, slopes?);
        let before_elu: Vec<f32>;
        if self.shape.elu {
            before_elu = slopes.iter().zip(outputs).map(|(g, y)| g * (y + 1.0).min(1.0)).collect();
            slopes = &before_elu;
        }

        let (inputs, joint_width) = (self.shape.inputs, self.shape.columns());
        let mut of_input = vec![0.0; if input.track_op() { values.len() } else { 0 }];
        let mut of_weights = vec![0.0; joint.len()];
        let mut unproject = |columns: &Columns, slopes: &[f32]| {
            let slopes = self.by_node(slopes, columns.width);
            let of_part = self.by_node(values, inputs).transposed().times(slopes);
            columns.scatter(&of_part, &mut of_weights, joint_width);
            if input.track_op() {
                let part = columns.gather(joint, joint_width);
                let part = Matrix::new(&part, inputs, columns.width);
                slopes.add_product(part.transposed(), &mut of_input);
            }
        };
        self.skip.iter().for_each(|skip| unproject(skip, slopes));
        for panel in &self.panels {
            let table = self.table(values, joint, panel);
            unproject(&panel.columns, &self.table_gradient(panel, &table, slopes));
        }
        Ok((
            gradient_of(input, || of_input)?,
            gradient_of(weights, || of_weights)?,
            gradient_of(bias, || column_sums(slopes, self.shape.outputs()))?,
        ))
    }
}
