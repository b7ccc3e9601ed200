//! How a layer's columns are laid out in vectors.
//!
//! Lane l of every vector belongs to head l mod p, where p is a power of two. So one vector of
//! attention weights multiplies all of a node's vectors, with no shuffle. A layer that is too wide
//! for the registers is cut into panels, whose results and gradients simply add up.

use super::GatShape;

/// The most vectors of values that a kernel sums in registers.
pub(super) const MAX_VECTORS: usize = 6;

/// Some columns of the joint weights, in a new order and with gaps.
pub(super) struct Columns {
    /// Pairs of a new place and the old one.
    pub places: Vec<(usize, usize)>,
    pub width: usize,
}

impl Columns {
    pub fn range(first: usize, width: usize) -> Self {
        Self { places: (0..width).zip(first..).collect(), width }
    }

    /// Takes these columns from rows of `joint_width`, with zeros in the gaps.
    pub fn gather(&self, joint: &[f32], joint_width: usize) -> Vec<f32> {
        let mut part = vec![0.0; joint.len() / joint_width * self.width];
        for (new, old) in part.chunks_mut(self.width).zip(joint.chunks(joint_width)) {
            self.places.iter().for_each(|&(to, from)| new[to] = old[from]);
        }
        part
    }

    /// Adds each column of `part` to the one that it was taken from.
    pub fn scatter(&self, part: &[f32], joint: &mut [f32], joint_width: usize) {
        for (new, old) in part.chunks(self.width).zip(joint.chunks_mut(joint_width)) {
            self.places.iter().for_each(|&(from, to)| old[to] += new[from]);
        }
    }
}

/// A node's row is `vectors` of values, then one of source scores and one of target scores.
pub(super) struct Panel {
    pub vectors: usize,
    pub lanes: usize,
    pub columns: Columns,
    /// How many of the columns' places, from the first, are values.
    value_count: usize,
}

impl Panel {
    pub fn all(shape: GatShape, lanes: usize) -> Vec<Self> {
        let period = shape.heads.next_power_of_two().min(lanes);
        let units_a_vector = lanes / period;
        let needed = shape.units.div_ceil(units_a_vector);
        let units_a_panel = units_a_vector * needed.div_ceil(needed.div_ceil(MAX_VECTORS));
        let mut panels = Vec::new();
        for first_head in (0..shape.heads).step_by(period) {
            let head = |lane: usize| Some(first_head + lane % period).filter(|&h| h < shape.heads);
            for first_unit in (0..shape.units).step_by(units_a_panel) {
                let units = units_a_panel.min(shape.units - first_unit);
                let vectors = units.div_ceil(units_a_vector);
                let value = |at| Some((at, head(at)? * shape.units + first_unit + at / period));
                let mut places: Vec<_> = (0..units * period).filter_map(value).collect();
                let value_count = places.len();
                for end in 0..2 {
                    let (new, old) = ((vectors + end) * lanes, shape.outputs() + end * shape.heads);
                    places.extend((0..lanes).filter_map(|at| Some((new + at, old + head(at)?))));
                }
                let columns = Columns { places, width: (vectors + 2) * lanes };
                panels.push(Self { vectors, lanes, columns, value_count });
            }
        }
        panels
    }

    /// Pairs of a value's place in the panel and in the layer's output.
    #[inline(always)]
    pub fn values(&self) -> &[(usize, usize)] {
        &self.columns.places[..self.value_count]
    }
}
