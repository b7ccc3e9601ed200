//! Exact solvers. Each returns an optimum, or its best answer with a proven bound.

mod answers;
mod bits;
pub mod clique;
mod error;
pub mod landmark;
mod monitor;
mod simd;
pub mod stable;
mod stream;
mod verify;
mod weights;

pub use answers::{Decision, Enumeration, Solution, WeightedSolution};
pub use error::SearchError;
pub use monitor::{Progress, Stats};
pub use simd::SimdLevel;
pub use stream::Count;
pub use verify::{verify_clique, verify_maximal_clique, verify_stable_set, verify_vertex_cover};
pub use weights::Weight;
