//! Finds the true matches between two point clouds, among many false ones, within a deadline.
//!
//! A rigid motion keeps distances, so any two true matches agree on the distance between their
//! points. The true matches are therefore a clique in the graph of agreeing pairs.

use std::time::{Duration, Instant};

use graphsieve::{CliqueSearch, Graph, GraphError, Node};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Point = [f64; 3];

const MATCHES: usize = 2000;
/// Each coordinate is measured to within this.
const NOISE: f64 = 0.01;
const DEADLINE: Duration = Duration::from_millis(100);

fn is_true_match(index: usize) -> bool {
    index % 10 < 3
}

fn simulate_matches() -> Vec<(Point, Point)> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (sin, cos) = 0.7f64.sin_cos();
    let simulate = |index| {
        let seen: Point = rng.random();
        let [x, y, z] = if is_true_match(index) { seen } else { rng.random() };
        let moved = [cos * x - sin * y + 2.0, sin * x + cos * y - 1.0, z + 0.5];
        (seen, moved.map(|coordinate| coordinate + rng.random_range(-NOISE..NOISE)))
    };
    (0..MATCHES).map(simulate).collect()
}

fn distance(a: Point, b: Point) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn main() -> Result<(), GraphError> {
    let matches = simulate_matches();
    let started = Instant::now();
    let agree = |i: Node, j: Node| {
        let (first, second) = (matches[i as usize], matches[j as usize]);
        let stretch = distance(first.0, second.0) - distance(first.1, second.1);
        stretch.abs() <= 2.0 * 3f64.sqrt() * NOISE
    };
    let graph = Graph::from_predicate(matches.len(), agree)?;
    let best =
        CliqueSearch::new(&graph).time_limit(DEADLINE.saturating_sub(started.elapsed())).maximum();

    let right = best.nodes.iter().filter(|&&node| is_true_match(node as usize)).count();
    let planted = (0..MATCHES).filter(|&index| is_true_match(index)).count();
    println!(
        "{} matches, {} agreeing pairs, {:.1?} in all",
        MATCHES,
        graph.edge_count(),
        started.elapsed()
    );
    println!("kept {} ({}, at most {})", best.size(), best.status, best.upper_bound);
    println!("of those, {right} are among the {planted} true matches");
    Ok(())
}
