//! Rewiring the labelled data sets gives the homophily of the authors' implementation.

mod common;

use std::path::PathBuf;

use graphsieve::rewire::{Cascades, Homophily, LabelledGraph, Rule};

fn folder() -> PathBuf {
    common::data().join("labelled")
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn every_data_set_has_ten_splits() {
    for entry in std::fs::read_dir(folder()).unwrap() {
        assert_eq!(LabelledGraph::read(entry.unwrap().path()).unwrap().splits.len(), 10);
    }
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn homophily_matches_the_reference() {
    for (name, original, chance, rewired, tolerance) in [
        ("texas", 0.061, 0.374, [0.345, 0.407], 0.04),
        ("chameleon", 0.230, 0.202, [0.377, 0.314], 0.02),
        ("chameleon_filtered", 0.236, 0.211, [0.243, 0.240], 0.02),
        ("cora", 0.810, 0.180, [0.764, 0.783], 0.02),
    ] {
        let data = LabelledGraph::read(folder().join(format!("{name}.npz"))).unwrap();
        let before = Homophily::new(&data.graph, &data.classes).unwrap();
        assert!((before.edge - original).abs() < 1e-3 && (before.chance - chance).abs() < 1e-3);
        for (rule, expected) in [Rule::Mas, Rule::Tas].into_iter().zip(rewired) {
            let homophily = |seed| {
                let rewired = Cascades::new(&data.graph, rule).seed(seed).rewire().unwrap();
                Homophily::new(rewired.graph(), &data.classes).unwrap().edge
            };
            let mean = (0..5).map(homophily).sum::<f64>() / 5.0;
            assert!((mean - expected).abs() < tolerance, "{name} {rule:?}: {mean}");
        }
    }
}
