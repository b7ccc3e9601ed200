//! Effective resistance, by solving the Laplacian.
//!
//! Conjugate gradients converge quickly on well-connected graphs, whose Cholesky factors are dense.
//! Thin graphs are the other way round. So a few iterations come first, and the factor is used
//! when they fail or there are many pairs, provided that it is sparse. Both work on the `circuit`,
//! which has no dead ends or chains.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::solvers::Solve;
use faer::matrix_free::conjugate_gradient::{
    CgParams, conjugate_gradient, conjugate_gradient_scratch,
};
use faer::sparse::linalg::cholesky::factorize_symbolic_cholesky;
use faer::sparse::linalg::solvers::Llt;
use faer::sparse::{SparseColMat, SymbolicSparseColMat};
use faer::{Mat, Par, Side};
use graphsieve_graph::{Components, Graph, Node};
use rayon::prelude::*;

use crate::circuit::Circuit;
use crate::{Result, RewireError};

const TRIAL_ITERATIONS: usize = 300;
const TOLERANCE: f64 = 1e-10;

/// With this many pairs, or this few nodes, the factor is tried first.
const MANY_PAIRS: usize = 64;
const FEW_NODES: usize = 1000;

/// The resistance between each pair of nodes when every edge is one ohm: 0 from a node to itself,
/// and infinite between components.
///
/// A pair takes O(n + m) time for each iteration, or two passes over a Cholesky factor. Space is
/// O(n + m), and the relative error about 10⁻⁸ or less. It reaches 10⁻⁷ for two dense parts
/// joined by a chain of a million edges.
///
/// If u is the t-th new node of a threshold cascade that started from v and some of its neighbours,
/// then the resistance between them is at most (t + 1) / min(κ, degree of u).
///
/// ```
/// let square = graphsieve_graph::generate::grid(&[4], true)?;
/// let resistances = graphsieve_rewire::effective_resistance(&square, &[(0, 1), (0, 2)])?;
/// assert!((resistances[0] - 0.75).abs() < 1e-9 && (resistances[1] - 1.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn effective_resistance(graph: &Graph, pairs: &[(Node, Node)]) -> Result<Vec<f64>> {
    pairs.iter().try_for_each(|&(u, v)| graph.check_nodes(&[u, v]))?;
    let components = graph.components();
    let known = |&(u, v): &(Node, Node)| match components.labels() {
        _ if u == v => Some(0.0),
        labels => (labels[u as usize] != labels[v as usize]).then_some(f64::INFINITY),
    };
    let mut resistances: Vec<Option<f64>> = pairs.iter().map(known).collect();
    if resistances.contains(&None) {
        let circuit = Circuit::new(graph, pairs.iter().flat_map(|&(u, v)| [u, v]));
        let laplacian = Laplacian::new(&circuit, &components);
        let places = pairs.iter().map(|&(u, v)| (circuit.place(u), circuit.place(v)));
        let mut open: Vec<_> =
            resistances.iter_mut().zip(places).filter(|(r, _)| r.is_none()).collect();
        if open.len() < MANY_PAIRS && graph.node_count() > FEW_NODES {
            let trial = |(resistance, pair): &mut (&mut Option<f64>, Places)| {
                **resistance = laplacian.iterate(*pair, TRIAL_ITERATIONS).ok();
                resistance.map(drop)
            };
            open.par_iter_mut().try_for_each(trial);
            open.retain(|(resistance, _)| resistance.is_none());
        }
        let factor = if open.is_empty() { None } else { laplacian.sparse_factor()? };
        open.into_par_iter().try_for_each(|(resistance, pair)| {
            *resistance = Some(match &factor {
                Some(factor) => voltage(&factor.solve(laplacian.current(pair)), pair),
                None => laplacian.iterate(pair, 10 * graph.node_count())?,
            });
            Ok::<_, RewireError>(())
        })?;
    }
    Ok(resistances.into_iter().flatten().collect())
}

fn failure(error: impl std::fmt::Debug) -> RewireError {
    RewireError::Solver(format!("{error:?}"))
}

/// The places of two terminals in the circuit.
type Places = (usize, usize);

fn voltage(potentials: &Mat<f64>, (u, v): Places) -> f64 {
    potentials[(u, 0)] - potentials[(v, 0)]
}

/// The Laplacian with one node of each component tied to the ground, which makes it positive
/// definite. No current takes those ties, so they change no voltage.
struct Laplacian {
    matrix: SparseColMat<usize, f64>,
    inverse_diagonal: Diag<f64>,
}

impl Laplacian {
    fn new(circuit: &Circuit<'_>, components: &Components) -> Self {
        let nodes = circuit.junctions.len();
        let mut is_grounded = vec![false; components.count()];
        let (mut starts, mut rows, mut values) = (vec![0], Vec::new(), Vec::new());
        let (mut diagonal, mut column) = (Vec::with_capacity(nodes), Vec::new());
        for (place, &junction) in circuit.junctions.iter().enumerate() {
            let component = components.labels()[junction as usize] as usize;
            let tie = f64::from(!std::mem::replace(&mut is_grounded[component], true));
            column.clear();
            column
                .extend(circuit.resistors(junction).map(|(end, conductance)| (end, -conductance)));
            diagonal.push(column.iter().fold(tie, |sum, entry| sum - entry.1));
            column.push((place, diagonal[place]));
            column.sort_by_key(|entry| entry.0);
            for parallel in column.chunk_by(|a, b| a.0 == b.0) {
                rows.push(parallel[0].0);
                values.push(parallel.iter().map(|entry| entry.1).sum());
            }
            starts.push(rows.len());
        }
        let pattern = SymbolicSparseColMat::new_checked(nodes, nodes, starts, None, rows);
        let inverse_diagonal = faer::Col::from_fn(nodes, |v| 1.0 / diagonal[v]).into_diagonal();
        Self { matrix: SparseColMat::new(pattern, values), inverse_diagonal }
    }

    /// One ampere in at one node and out at the other.
    fn current(&self, (u, v): Places) -> Mat<f64> {
        let mut current = Mat::zeros(self.matrix.nrows(), 1);
        (current[(u, 0)], current[(v, 0)]) = (1.0, -1.0);
        current
    }

    fn iterate(&self, pair: Places, max_iters: usize) -> Result<f64> {
        let (matrix, scaling) = (self.matrix.as_ref(), self.inverse_diagonal.as_ref());
        let mut potentials = Mat::zeros(matrix.nrows(), 1);
        let mut scratch = MemBuffer::new(conjugate_gradient_scratch(scaling, matrix, 1, Par::Seq));
        let solved = conjugate_gradient(
            potentials.as_mut(),
            scaling,
            matrix,
            self.current(pair).as_ref(),
            CgParams { rel_tolerance: TOLERANCE, max_iters, ..CgParams::default() },
            |_| (),
            Par::Seq,
            MemStack::new(&mut scratch),
        );
        solved.map(|_| voltage(&potentials, pair)).map_err(failure)
    }

    /// The Cholesky factor, unless it would be much larger than the matrix.
    fn sparse_factor(&self) -> Result<Option<Llt<usize, f64>>> {
        let pattern = self.matrix.symbolic();
        let plan = factorize_symbolic_cholesky(
            pattern,
            Side::Lower,
            Default::default(),
            Default::default(),
        );
        if plan.map_err(failure)?.len_val()
            > 4 * FEW_NODES * FEW_NODES + 16 * self.matrix.val().len()
        {
            return Ok(None);
        }
        self.matrix.sp_cholesky(Side::Lower).map(Some).map_err(failure)
    }
}
