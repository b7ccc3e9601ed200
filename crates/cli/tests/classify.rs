//! `classify`, and `rewire` on a labelled file, as a script uses them.
#![cfg(feature = "learn")]

mod common;

use common::{answer, assert_refused};
use tempfile::TempDir;

/// A folder with a data set that NumPy saved: two groups of 30 nodes, and two splits.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let data = include_bytes!("../../../examples/data/two_groups.npz");
    std::fs::write(folder.path().join("data.npz"), data).unwrap();
    std::fs::write(folder.path().join("cut.npz"), &data[..500]).unwrap();
    folder
}

#[test]
fn the_predictions_give_the_reported_accuracy() {
    let folder = folder();
    let report = answer(folder.path(), "classify data.npz --rewire tas --predictions out.csv");
    assert!(report["test_accuracy"].as_f64().unwrap() > 0.9);
    let table = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!((rows.len(), &rows[0][..]), (61, &["node", "split_0", "split_1"][..]));
    let tested = (2..60).step_by(3);
    let right = tested.filter(|node| rows[node + 1][1] == (node / 30).to_string()).count();
    assert_eq!(report["splits"][0]["test_accuracy"], right as f64 / 20.0);
}

#[test]
fn every_model_takes_one_split() {
    let folder = folder();
    for model in ["mlp", "gcn", "gps", "nag", "vcr", "cr"] {
        let line = format!("classify data.npz --model {model} --split 1 --epochs 2");
        let splits = &answer(folder.path(), &line)["splits"];
        assert!(splits[0]["split"] == 1 && splits[0]["epochs"] == 2 && splits[1].is_null());
    }
}

#[test]
fn a_labelled_file_gets_its_homophily() {
    let report = answer(folder().path(), "rewire data.npz --rule mas");
    assert!(report["homophily_chance"] == 0.5 && report["homophily_after"].as_f64() > Some(0.9));
    // The file has each edge in one direction only.
    let both = answer(folder().path(), "rewire data.npz --rule mas --direction both");
    assert!(both["edges_before"] == 0 && report["edges_before"] != 0);
}

#[test]
fn refusals_say_what_is_wrong() {
    let folder = folder();
    for (line, reason) in [
        ("classify cut.npz", "not a readable .npz"),
        ("classify data.npz --model gin", "the models are"),
        ("classify data.npz --partners 9", "--rewire"),
        ("classify data.npz --split 2", "no split 2"),
        ("classify data.npz --model cr --heads 5", "5 heads"),
        ("classify data.npz --predictions data.npz", "is the input"),
        ("classify data.npz --predictions absent/out.tsv", "existing folder"),
    ] {
        assert_refused(folder.path(), line, reason);
    }
}
