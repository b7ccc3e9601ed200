//! Node weights, and their conversion to the exact integers that the search adds up.

use graphsieve_graph::Graph;

use crate::SearchError;

/// A type of node weight: `u32`, `u64`, `usize`, `i32`, `i64` or `f64`.
///
/// Integers are summed exactly, in 128 bits. Reals are put on a grid of 2⁻⁹⁰ times the largest
/// weight and then summed exactly, so the order of additions cannot change an answer.
pub trait Weight: sealed::Weight + Copy + PartialOrd {
    /// The type of a sum of weights: `u128` for integers, `f64` for reals.
    type Total: Copy + sealed::Total;
}

mod sealed {
    pub trait Weight {
        fn real(self) -> f64;
        /// The weight in steps of a grid that ends near `top`.
        fn on_grid(self, top: f64) -> u128;
    }

    pub trait Total {
        fn off_grid(value: u128, top: f64) -> Self;
        fn real(self) -> f64;
    }
}

macro_rules! integer_weights {
    ($($integer:ty)*) => {$(
        impl Weight for $integer {
            type Total = u128;
        }

        impl sealed::Weight for $integer {
            fn real(self) -> f64 {
                self as f64
            }

            fn on_grid(self, _: f64) -> u128 {
                self as u128
            }
        }
    )*};
}
integer_weights!(u32 u64 usize i32 i64);

impl sealed::Total for u128 {
    fn off_grid(value: u128, _: f64) -> Self {
        value
    }

    fn real(self) -> f64 {
        self as f64
    }
}

/// Leaves room to add 2³² weights in 128 bits.
const GRID_STEPS: f64 = (1u128 << 90) as f64;

impl Weight for f64 {
    type Total = f64;
}

impl sealed::Weight for f64 {
    fn real(self) -> f64 {
        self
    }

    fn on_grid(self, top: f64) -> u128 {
        (self / top * GRID_STEPS).ceil() as u128
    }
}

impl sealed::Total for f64 {
    fn off_grid(value: u128, top: f64) -> Self {
        value as f64 / GRID_STEPS * top
    }

    fn real(self) -> f64 {
        self
    }
}

/// Checked weights, as integers.
pub(crate) struct Grid {
    pub values: Vec<u128>,
    top: f64,
}

impl Grid {
    pub fn new<W: Weight>(graph: &Graph, weights: &[W]) -> Result<Self, SearchError> {
        if weights.len() != graph.node_count() {
            let nodes = graph.node_count();
            return Err(SearchError::WeightCount { weights: weights.len(), nodes });
        }
        let mut largest = f64::MIN_POSITIVE;
        for (weight, node) in weights.iter().map(|weight| weight.real()).zip(0..) {
            if !(weight.is_finite() && weight >= 0.0) {
                return Err(SearchError::InvalidWeight { node, weight });
            }
            largest = largest.max(weight);
        }
        // A power of two, so that scaling does not round.
        let top = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
        Ok(Self { values: weights.iter().map(|weight| weight.on_grid(top)).collect(), top })
    }

    pub fn total<W: Weight>(&self, value: u128) -> W::Total {
        sealed::Total::off_grid(value, self.top)
    }

    pub fn real<W: Weight>(&self, value: u128) -> f64 {
        sealed::Total::real(self.total::<W>(value))
    }
}
