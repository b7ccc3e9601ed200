//! Models in which the chance of an edge depends on the types of its ends.

use rand::RngExt;

use super::sampling::{each_pair_with_probability, each_with_probability, pair_count, seeded};
use super::{
    Result, check_edges, check_nodes, check_non_negative, check_probability, finish, require,
};
use crate::{Graph, GraphBuilder, Node};

/// The stochastic block model: blocks `i` and `j` are joined with `probabilities[i][j]`.
///
/// The first `sizes[0]` nodes form block 0, and so on. The matrix must be symmetric.
/// O(n + m + k²) time for k blocks, and O(n + m) space.
///
/// ```
/// # use graphsieve_graph::generate::stochastic_block_model;
/// let bipartite = stochastic_block_model(&[3, 4], &[[0.0, 1.0], [1.0, 0.0]], 0).unwrap();
/// assert_eq!(bipartite.edge_count(), 12);
/// ```
pub fn stochastic_block_model(
    sizes: &[usize],
    probabilities: &[impl AsRef<[f64]>],
    seed: u64,
) -> Result<Graph> {
    check_matrix("probabilities", sizes, probabilities, |i, j, entry, mirrored| {
        check_probability("probabilities", entry)?;
        require(entry == mirrored, "probabilities", || {
            format!("the matrix is not symmetric at row {}, column {}", i + 1, j + 1)
        })
    })?;
    join_blocks("probabilities", sizes, |i, j| probabilities[i].as_ref()[j], seed)
}

/// The inhomogeneous random graph with finitely many types: a node of type `i` expects
/// `affinity[i][j]` neighbours of type `j`, each pair having the chance `affinity[i][j] / sizes[j]`.
///
/// Both types must expect the same edges between them: `sizes[i] * affinity[i][j]` equals
/// `sizes[j] * affinity[j][i]`. The first `sizes[0]` nodes have type 0, and so on.
/// O(n + m + k²) time for k types, and O(n + m) space.
///
/// ```
/// # use graphsieve_graph::generate::inhomogeneous;
/// let graph = inhomogeneous(&[200, 800], &[[6.0, 4.0], [1.0, 1.5]], 0).unwrap();
/// assert!(graph.edge_count().abs_diff(2000) < 200);
/// ```
pub fn inhomogeneous(sizes: &[usize], affinity: &[impl AsRef<[f64]>], seed: u64) -> Result<Graph> {
    check_affinity(sizes, affinity)?;
    join_blocks("affinity", sizes, |i, j| affinity[i].as_ref()[j] / sizes[j].max(1) as f64, seed)
}

/// The Perron eigenvalue of the affinity matrix of [`inhomogeneous`]: the factor by which the
/// layers of a breadth-first search grow. A giant component appears if it exceeds 1.
///
/// Found by power iteration, at O(k²) a step for k types, until it stops changing.
///
/// ```
/// # use graphsieve_graph::generate::perron_eigenvalue;
/// let value = perron_eigenvalue(&[500, 500], &[[3.0, 1.0], [1.0, 3.0]]).unwrap();
/// assert!((value - 4.0).abs() < 1e-9);
/// ```
pub fn perron_eigenvalue(sizes: &[usize], affinity: &[impl AsRef<[f64]>]) -> Result<f64> {
    const MAX_STEPS: usize = 100_000;
    check_affinity(sizes, affinity)?;
    // The balance between types makes this symmetric matrix similar to the affinity.
    let types = 0..sizes.len();
    let entry = |i: usize, j: usize| (affinity[i].as_ref()[j] * affinity[j].as_ref()[i]).sqrt();
    let matrix: Vec<Vec<f64>> =
        types.clone().map(|i| types.clone().map(|j| entry(i, j)).collect()).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
    let (mut vector, mut value) = (vec![(sizes.len() as f64).sqrt().recip(); sizes.len()], 0.0);
    for _ in 0..MAX_STEPS {
        let image: Vec<f64> = matrix.iter().map(|row| dot(row, &vector)).collect();
        let quotient = dot(&image, &vector);
        if quotient - value <= quotient * 1e-15 {
            break;
        }
        value = quotient;
        // The shift keeps a bipartite pattern from oscillating.
        vector.iter_mut().zip(&image).for_each(|(x, y)| *x = y + value * *x);
        let norm = dot(&vector, &vector).sqrt();
        vector.iter_mut().for_each(|x| *x /= norm);
    }
    Ok(value)
}

/// The inhomogeneous random graph of a symmetric kernel: each node gets a uniform type in
/// (0, 1], and types `x` and `y` are joined with probability `min(1, kernel(x, y) / n)`.
/// Returns the types too.
///
/// `bound` must be at least every value of the kernel. Pairs are proposed at that rate and
/// thinned, in O(n · (1 + bound)) time and O(n + m) space.
///
/// ```
/// # use graphsieve_graph::generate::inhomogeneous_kernel;
/// let near = |x: f64, y: f64| if (x - y).abs() < 0.1 { 20.0 } else { 0.0 };
/// let (graph, types) = inhomogeneous_kernel(200, near, 20.0, 0).unwrap();
/// assert!(graph.edges().all(|(u, v)| near(types[u as usize], types[v as usize]) > 0.0));
/// ```
pub fn inhomogeneous_kernel(
    nodes: usize,
    kernel: impl Fn(f64, f64) -> f64,
    bound: f64,
    seed: u64,
) -> Result<(Graph, Vec<f64>)> {
    check_nodes("nodes", nodes)?;
    check_non_negative("bound", bound)?;
    let rate = bound.min(nodes as f64);
    check_edges("bound", rate * nodes as f64 / 2.0)?;
    let (mut proposals, mut coins) = (seeded(seed), seeded(seed));
    coins.set_stream(1);
    let types: Vec<f64> = (0..nodes).map(|_| 1.0 - coins.random::<f64>()).collect();
    let (mut builder, mut out_of_range) = (GraphBuilder::new(), None);
    each_pair_with_probability(&mut proposals, nodes, rate / nodes as f64, |u, v| {
        let value = kernel(types[u as usize], types[v as usize]);
        if !(0.0..=bound).contains(&value) {
            out_of_range = Some(value);
        } else if coins.random::<f64>() * rate < value {
            builder.push(u, v);
        }
    });
    if let Some(value) = out_of_range {
        check_non_negative("kernel", value)?;
        require(false, "bound", || format!("the kernel reaches {value}, above {bound}"))?;
    }
    Ok((finish(builder, nodes)?, types))
}

fn node_total(sizes: &[usize]) -> usize {
    sizes.iter().fold(0, |total, &size| total.saturating_add(size))
}

/// Checks the shape, then each entry by its row, column, value and mirror image.
fn check_matrix(
    parameter: &'static str,
    sizes: &[usize],
    matrix: &[impl AsRef<[f64]>],
    check_entry: impl Fn(usize, usize, f64, f64) -> Result<()>,
) -> Result<()> {
    let k = sizes.len();
    let square = matrix.len() == k && matrix.iter().all(|row| row.as_ref().len() == k);
    require(square, parameter, || format!("{k} sizes need a matrix of {k} by {k}"))?;
    let mut places = (0..k).flat_map(|i| (0..k).map(move |j| (i, j)));
    places.try_for_each(|(i, j)| check_entry(i, j, matrix[i].as_ref()[j], matrix[j].as_ref()[i]))
}

fn check_affinity(sizes: &[usize], affinity: &[impl AsRef<[f64]>]) -> Result<()> {
    check_matrix("affinity", sizes, affinity, |i, j, entry, mirrored| {
        let (row, column) = (i + 1, j + 1);
        require((0.0..=sizes[j] as f64).contains(&entry), "affinity", || {
            format!("{entry} in row {row} is not between 0 and type {column}'s {} nodes", sizes[j])
        })?;
        let (out, back) = (sizes[i] as f64 * entry, sizes[j] as f64 * mirrored);
        require((out - back).abs() <= 1e-6 * out, "affinity", || {
            format!("type {row} expects {out} edges to type {column}, which expects {back} back")
        })
    })
}

fn join_blocks(
    parameter: &'static str,
    sizes: &[usize],
    probability: impl Fn(usize, usize) -> f64,
    seed: u64,
) -> Result<Graph> {
    let nodes = node_total(sizes);
    check_nodes("sizes", nodes)?;
    let block_pairs = || (0..sizes.len()).flat_map(|j| (0..=j).map(move |i| (i, j)));
    let pairs = |i: usize, j: usize| {
        if i == j { pair_count(sizes[i]) } else { sizes[i] as u64 * sizes[j] as u64 }
    };
    let expected = block_pairs().map(|(i, j)| pairs(i, j) as f64 * probability(i, j));
    check_edges(parameter, expected.sum())?;

    let starts: Vec<Node> = (0..sizes.len()).map(|i| node_total(&sizes[..i]) as Node).collect();
    let (mut rng, mut builder) = (seeded(seed), GraphBuilder::new());
    for (i, j) in block_pairs() {
        let mut join = |u, v| builder.push(starts[i] + u, starts[j] + v);
        if i == j {
            each_pair_with_probability(&mut rng, sizes[i], probability(i, j), join);
        } else {
            let width = sizes[i] as u64;
            each_with_probability(&mut rng, pairs(i, j), probability(i, j), |index| {
                join((index % width) as Node, (index / width) as Node);
            });
        }
    }
    finish(builder, nodes)
}
