//! One panel's walks over a block of nodes. There are no closures here, as they would lose the
//! target features.
//!
//! Node i weighs node j by wᵢⱼ = exp(leaky(targetᵢ + sourceⱼ) − shiftᵢ), and the weights are
//! recomputed wherever they are needed. The graph is symmetric, so the gradient of what a node
//! sends is a sum over its own row too, and no two threads write to one place. Lanes of one head
//! hold parts of that head's score gradient; the product with the weights adds them up later.

#![allow(clippy::needless_range_loop)] // Constant ranges unroll, which keeps sums in registers.

use graphsieve_graph::{Graph, Node};
use pulp::{Scalar, Simd, WithSimd};

use super::LEAK;
use super::panel::{MAX_VECTORS, Panel};
use crate::exp::exp;

const MAX_LANES: usize = 16;
/// A receiver's row is its slopes over its total weight, then its target scores, its shifts, and
/// the product of those slopes with its output.
pub(super) const RECEIVER_EXTRAS: usize = 3;

/// What every walk reads.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub graph: &'a Graph,
    pub panel: &'a Panel,
    /// The panel's row for every node of the graph.
    pub table: &'a [f32],
    pub first: Node,
    /// The number of outputs of the whole layer.
    pub width: usize,
}

pub(super) enum Walk<'a> {
    /// Adds each node's weighted mean to `output`.
    Forward { output: &'a mut [f32] },
    /// Fills the `receivers` rows, and the target scores' part of the `gradient` rows.
    Receive { slopes: &'a [f32], receivers: &'a mut [f32], gradient: &'a mut [f32] },
    /// Fills the rest of the `gradient` rows, from the `receivers` of the whole graph.
    Send { receivers: &'a [f32], gradient: &'a mut [f32] },
}

pub(super) struct Job<'a>(pub Block<'a>, pub Walk<'a>);

impl WithSimd for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.0.panel.vectors {
            1 => self.run::<S, 1>(simd),
            2 => self.run::<S, 2>(simd),
            3 => self.run::<S, 3>(simd),
            4 => self.run::<S, 4>(simd),
            5 => self.run::<S, 5>(simd),
            _ => self.run::<S, MAX_VECTORS>(simd),
        }
    }
}

impl Job<'_> {
    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S) {
        let Self(block, walk) = self;
        let rows = Rows::<S, V> { simd, block, table: S::as_simd_f32s(block.table).0 };
        match walk {
            Walk::Forward { output } => rows.forward(output),
            Walk::Receive { slopes, receivers, gradient } => {
                let receivers = S::as_mut_simd_f32s(receivers).0;
                rows.receive(slopes, receivers, S::as_mut_simd_f32s(gradient).0);
            }
            Walk::Send { receivers, gradient } => {
                rows.send(S::as_simd_f32s(receivers).0, S::as_mut_simd_f32s(gradient).0);
            }
        }
    }
}

struct Rows<'a, S: Simd, const V: usize> {
    simd: S,
    block: Block<'a>,
    table: &'a [S::f32s],
}

impl<S: Simd, const V: usize> Rows<'_, S, V> {
    #[inline(always)]
    fn row(&self, node: Node) -> &[S::f32s] {
        &self.table[node as usize * (V + 2)..][..V + 2]
    }

    /// The node's target scores, and its largest activated scores.
    #[inline(always)]
    fn target_and_shift(&self, node: Node) -> [S::f32s; 2] {
        let (simd, own) = (self.simd, self.row(node));
        let mut largest = own[V];
        for &other in self.block.graph.neighbors(node) {
            largest = simd.max_f32s(largest, self.row(other)[V]);
        }
        [own[V + 1], leaky(simd, simd.add_f32s(own[V + 1], largest))]
    }

    /// An edge's weight, and that times the slope of the leaky ReLU.
    #[inline(always)]
    fn weights(&self, source: S::f32s, [target, shift]: [S::f32s; 2]) -> [S::f32s; 2] {
        let simd = self.simd;
        let score = simd.add_f32s(source, target);
        let weight = exp(simd, simd.sub_f32s(leaky(simd, score), shift));
        let is_positive = simd.greater_than_f32s(score, simd.splat_f32s(0.0));
        let leaked = simd.mul_f32s(weight, simd.splat_f32s(LEAK));
        [weight, simd.select_f32s(is_positive, weight, leaked)]
    }

    #[inline(always)]
    fn dot(&self, first: &[S::f32s], second: &[S::f32s]) -> S::f32s {
        let mut sum = self.simd.mul_f32s(first[0], second[0]);
        for at in 1..V {
            sum = self.simd.mul_add_e_f32s(first[at], second[at], sum);
        }
        sum
    }

    #[inline(always)]
    fn forward(&self, output: &mut [f32]) {
        let (simd, Block { graph, panel, first, width, .. }) = (self.simd, self.block);
        let mut means = [0.0; MAX_VECTORS * MAX_LANES];
        for (output, node) in output.chunks_exact_mut(width).zip(first..) {
            let (receiver, own) = (self.target_and_shift(node), self.row(node));
            let [mut total, _] = self.weights(own[V], receiver);
            let mut sums = [total; V];
            for at in 0..V {
                sums[at] = simd.mul_f32s(total, own[at]);
            }
            for &other in graph.neighbors(node) {
                let row = self.row(other);
                let [weight, _] = self.weights(row[V], receiver);
                total = simd.add_f32s(total, weight);
                for at in 0..V {
                    sums[at] = simd.mul_add_e_f32s(weight, row[at], sums[at]);
                }
            }
            let scale = simd.div_f32s(simd.splat_f32s(1.0), total);
            for at in 0..V {
                S::as_mut_simd_f32s(&mut means).0[at] = simd.mul_f32s(sums[at], scale);
            }
            for &(place, column) in panel.values() {
                output[column] += means[place];
            }
        }
    }

    #[inline(always)]
    fn receive(&self, slopes: &[f32], receivers: &mut [S::f32s], gradient: &mut [S::f32s]) {
        let (simd, Block { graph, panel, first, width, .. }) = (self.simd, self.block);
        let (zero, mut packed) = (simd.splat_f32s(0.0), [0.0; MAX_VECTORS * MAX_LANES]);
        let results = receivers.chunks_exact_mut(V + RECEIVER_EXTRAS);
        let results = results.zip(gradient.chunks_exact_mut(V + 2));
        for ((slopes, (result, gradient)), node) in slopes.chunks(width).zip(results).zip(first..) {
            for &(place, column) in panel.values() {
                packed[place] = slopes[column];
            }
            let (slopes, receiver) = (S::as_simd_f32s(&packed).0, self.target_and_shift(node));
            let (mut totals, mut products) = ([zero; 2], [zero; 2]);
            let mut senders = graph.neighbors(node).iter();
            let mut sender = Some(&node);
            while let Some(&other) = sender {
                let row = self.row(other);
                let (weights, product) = (self.weights(row[V], receiver), self.dot(slopes, row));
                for at in 0..2 {
                    totals[at] = simd.add_f32s(totals[at], weights[at]);
                    products[at] = simd.mul_add_e_f32s(weights[at], product, products[at]);
                }
                sender = senders.next();
            }
            let scale = simd.div_f32s(simd.splat_f32s(1.0), totals[0]);
            for at in 0..V {
                result[at] = simd.mul_f32s(slopes[at], scale);
            }
            let mean_product = simd.mul_f32s(products[0], scale);
            result[V..].copy_from_slice(&[
                receiver[0],
                receiver[1],
                simd.mul_f32s(mean_product, scale),
            ]);
            let excess = simd.sub_f32s(products[1], simd.mul_f32s(mean_product, totals[1]));
            gradient[V + 1] = simd.mul_f32s(excess, scale);
        }
    }

    #[inline(always)]
    fn send(&self, receivers: &[S::f32s], gradient: &mut [S::f32s]) {
        let (simd, Block { graph, first, .. }) = (self.simd, self.block);
        let zero = simd.splat_f32s(0.0);
        for (gradient, node) in gradient.chunks_exact_mut(V + 2).zip(first..) {
            let (own, mut of_values, mut of_source) = (self.row(node), [zero; V], zero);
            let mut others = graph.neighbors(node).iter();
            let mut receiver = Some(&node);
            while let Some(&other) = receiver {
                let stride = V + RECEIVER_EXTRAS;
                let row = &receivers[other as usize * stride..][..stride];
                let [weight, sloped] = self.weights(own[V], [row[V], row[V + 1]]);
                for at in 0..V {
                    of_values[at] = simd.mul_add_e_f32s(weight, row[at], of_values[at]);
                }
                let excess = simd.sub_f32s(self.dot(row, own), row[V + 2]);
                of_source = simd.mul_add_e_f32s(sloped, excess, of_source);
                receiver = others.next();
            }
            gradient[..V].copy_from_slice(&of_values);
            gradient[V] = of_source;
        }
    }
}

#[inline(always)]
fn leaky<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    simd.max_f32s(x, simd.mul_f32s(x, simd.splat_f32s(LEAK)))
}

/// The ELU, in place.
pub(super) struct Elu<'a>(pub &'a mut [f32]);

impl WithSimd for Elu<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        #[inline(always)]
        fn apply<S: Simd>(simd: S, values: &mut [S::f32s]) {
            let zero = simd.splat_f32s(0.0);
            for x in values {
                let bent = simd.sub_f32s(exp(simd, simd.min_f32s(*x, zero)), simd.splat_f32s(1.0));
                // The comparison lets a NaN through, so divergence shows in the loss.
                *x = simd.select_f32s(simd.less_than_f32s(*x, zero), bent, *x);
            }
        }
        let (vectors, rest) = S::as_mut_simd_f32s(self.0);
        apply(simd, vectors);
        apply(Scalar, rest);
    }
}

/// The number of floats in a vector.
pub(super) struct Lanes;

impl WithSimd for Lanes {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES
    }
}
