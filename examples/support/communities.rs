//! Generated data sets for node classification.

use graphsieve::Node;
use graphsieve::generate::{self, ParameterError};
use graphsieve::rewire::{LabelledGraph, Split};
use ndarray::Array2;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CLASSES: usize = 4;
const VOCABULARY: usize = 200;
const WORDS: usize = 10;
const SPLITS: usize = 3;

/// Four equal classes, with the share `homophily` of the edges inside them. Each node has ten
/// words, of which a few hint at its class. The splits are 50/25/25.
pub fn communities(
    nodes: usize,
    degree: f64,
    homophily: f64,
) -> Result<LabelledGraph, ParameterError> {
    let (size, outside) = (nodes / CLASSES, (1.0 - homophily) / (CLASSES - 1) as f64);
    let row = |a| (0..CLASSES).map(|b| degree * if a == b { homophily } else { outside }).collect();
    let affinity: Vec<Vec<f64>> = (0..CLASSES).map(row).collect();
    let graph = generate::inhomogeneous(&[size; CLASSES], &affinity, 1)?;
    let classes: Vec<u32> = graph.nodes().map(|node| node / size as Node).collect();

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut features = Array2::zeros((classes.len(), VOCABULARY));
    for (mut row, &class) in features.rows_mut().into_iter().zip(&classes) {
        for _ in 0..WORDS {
            let word = random.random_range(0..VOCABULARY);
            let hint = word / CLASSES * CLASSES + class as usize;
            row[if random.random_bool(0.25) { hint } else { word }] = 1.0;
        }
    }
    let split = |_| {
        let mut order: Vec<Node> = graph.nodes().collect();
        order.shuffle(&mut random);
        let [train, validation, test] = [0..2, 2..3, 3..4].map(|quarters| {
            let mut part = order[quarters.start * size..quarters.end * size].to_vec();
            part.sort_unstable();
            part
        });
        Split { train, validation, test }
    };
    let splits = (0..SPLITS).map(split).collect();
    Ok(LabelledGraph { graph, features, classes, splits, cleaning: Default::default() })
}
