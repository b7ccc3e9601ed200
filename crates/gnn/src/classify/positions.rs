//! Positional encodings: the smoothest eigenvectors of the normalised Laplacian.
//!
//! Each component has one trivial eigenvector, and a rewired graph can have hundreds, so these are
//! projected out. The others come from subspace iteration with a Chebyshev filter.

use graphsieve_graph::{Components, Graph};
use ndarray::{Array2, ArrayView1, Zip, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const POSITIONS: usize = 3;
/// One more vector than is wanted tells the filter where the unwanted eigenvalues begin.
const VECTORS: usize = POSITIONS + 1;
const FILTER_DEGREE: usize = 12;
const MOST_ROUNDS: usize = 60;
const TOLERANCE: f64 = 1e-4;

/// For each node, its entries in the unit eigenvectors of I − D^(−1/2) A D^(−1/2) for the three
/// least eigenvalues above 0. A graph with fewer gets zeros.
///
/// It takes at most 800 passes over the edges, and O(n) space. Where eigenvalues nearly tie, that
/// leaves a mixture of their vectors.
///
/// ```
/// let path = graphsieve_graph::generate::grid(&[9], false)?;
/// let positions = graphsieve_gnn::classify::laplacian_positions(&path);
/// assert!((positions[[0, 0]] + positions[[8, 0]]).abs() < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn laplacian_positions(graph: &Graph) -> Array2<f32> {
    let roots = graph.nodes().map(|node| (graph.degree(node).max(1) as f64).sqrt()).collect();
    let laplacian = Laplacian { graph, components: graph.components(), roots };
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let shape = (graph.node_count(), VECTORS);
    let mut vectors = Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0));
    laplacian.orthonormalise(&mut vectors);
    for _ in 0..MOST_ROUNDS {
        let images = laplacian.times(&vectors);
        let value = |at| vectors.column(at).dot(&images.column(at));
        let miss = |at| length((&images.column(at) - value(at) * &vectors.column(at)).view());
        if (0..POSITIONS).all(|at| miss(at) < TOLERANCE) {
            break;
        }
        let cut = (0..VECTORS).map(value).fold(0.0, f64::max).min(1.0);
        vectors = laplacian.filter(vectors, cut);
        laplacian.orthonormalise(&mut vectors);
    }
    vectors.slice(s![.., ..POSITIONS]).mapv(|value| value as f32)
}

fn length(vector: ArrayView1<'_, f64>) -> f64 {
    vector.dot(&vector).sqrt()
}

struct Laplacian<'a> {
    graph: &'a Graph,
    components: Components,
    /// The square roots of the degrees, which within a component are its trivial eigenvector.
    roots: Vec<f64>,
}

impl Laplacian<'_> {
    fn times(&self, vectors: &Array2<f64>) -> Array2<f64> {
        let rows = vectors.as_slice().expect("vectors are in row order").as_chunks::<VECTORS>().0;
        let scale = |(row, root): (&[f64; VECTORS], &f64)| row.map(|value| value / root);
        let scaled: Vec<_> = rows.iter().zip(&self.roots).map(scale).collect();
        let image = |node: u32| -> [f64; VECTORS] {
            let mut sums = [0.0; VECTORS];
            for &neighbor in self.graph.neighbors(node) {
                sums.iter_mut().zip(scaled[neighbor as usize]).for_each(|(sum, x)| *sum += x);
            }
            let (row, root) = (rows[node as usize], self.roots[node as usize]);
            std::array::from_fn(|at| row[at] - sums[at] / root)
        };
        self.graph.nodes().map(image).collect::<Vec<_>>().into()
    }

    /// Applies the polynomial that stays within ±1 on the eigenvalues from `cut` to 2, and grows
    /// fastest below them.
    fn filter(&self, vectors: Array2<f64>, cut: f64) -> Array2<f64> {
        let (centre, radius) = (1.0 + cut / 2.0, 1.0 - cut / 2.0);
        let (mut previous, mut current) = (Array2::zeros(vectors.raw_dim()), vectors);
        for degree in 0..FILTER_DEGREE {
            let factor = if degree == 0 { 1.0 } else { 2.0 } / radius;
            let terms = Zip::from(&mut previous).and(&current);
            terms.and(&self.times(&current)).for_each(|previous, current, image| {
                *previous = factor * (centre * current - image) - *previous;
            });
            std::mem::swap(&mut previous, &mut current);
        }
        current
    }

    /// Gram–Schmidt, against the trivial eigenvectors too. A vector of which nothing is left
    /// becomes zero.
    fn orthonormalise(&self, vectors: &mut Array2<f64>) {
        for at in 0..VECTORS {
            let mut vector = vectors.column(at).to_owned();
            let before = length(vector.view());
            // The second pass removes the rounding errors of the first.
            for _ in 0..2 {
                for members in self.components.iter() {
                    let entries = || members.iter().map(|&v| (v as usize, self.roots[v as usize]));
                    let overlap: f64 = entries().map(|(v, root)| root * vector[v]).sum();
                    let share = overlap / entries().map(|(_, root)| root * root).sum::<f64>();
                    entries().for_each(|(v, root)| vector[v] -= share * root);
                }
                for earlier in vectors.columns().into_iter().take(at) {
                    let overlap = earlier.dot(&vector);
                    vector.scaled_add(-overlap, &earlier);
                }
            }
            let after = length(vector.view());
            vector *= if after > 1e-13 * before { 1.0 / after } else { 0.0 };
            vectors.column_mut(at).assign(&vector);
        }
    }
}
