//! The commands `prune` and `train gat`.

#![cfg(feature = "learn")]

mod common;

use common::{answer, assert_answer, assert_refused};
use serde_json::json;
use tempfile::TempDir;

/// A clique of the named nodes a to e, with a tail of 100 others.
fn folder_with_graph() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let names = ["a", "b", "c", "d", "e"];
    let mut lines: Vec<String> = (0..100).map(|at| format!("t{at} t{}", at + 1)).collect();
    lines.push("a t0".into());
    for (at, name) in names.iter().enumerate() {
        lines.extend(names[..at].iter().map(|other| format!("{other} {name}")));
    }
    std::fs::write(folder.path().join("g.txt"), lines.join("\n")).unwrap();
    folder
}

#[test]
fn both_modes_say_what_is_proven() {
    let folder = folder_with_graph();
    let here = folder.path();
    let cliques = answer(here, "cliques g.txt")["cliques"].clone();
    for (line, status) in [("prune g.txt", "optimal"), ("prune g.txt --heuristic", "heuristic")] {
        let sizes = json!({"size": 5, "upper_bound": 5, "nodes_kept": 5, "edges_kept": 10});
        assert_answer(here, line, sizes);
        assert_answer(here, line, json!({"cliques": cliques, "count": 1, "status": status}));
    }
    assert_answer(here, "prune g.txt --heuristic --threshold 0", json!({"nodes_kept": 106}));
    assert_answer(here, "prune g.txt --threshold 1 --count", json!({"size": 5, "count": 1}));
    assert_answer(here, "prune g.txt --time-limit 0 --scores", json!({"scores": null}));
    let scores = answer(here, "prune g.txt --scores")["scores"].clone();
    assert_eq!(scores.as_object().unwrap().len(), 106);
    assert!(scores["c"].as_f64() > scores["t7"].as_f64());
    assert_refused(here, "prune g.txt --threshold 2", "from 0 to 1");
    assert_refused(here, "prune g.txt --model g.txt", "not a safetensors");
}

#[test]
fn the_kept_graph_is_written_with_its_labels() {
    let folder = folder_with_graph();
    let here = folder.path();
    assert_answer(here, "prune g.txt -o kept.txt", json!({"kept": ["a", "b", "c", "d", "e"]}));
    assert_answer(here, "cliques kept.txt", json!({"cliques": [["a", "b", "c", "d", "e"]]}));
    assert_refused(here, "prune g.txt -o g.txt", "is the input");
    assert_refused(here, "prune g.txt -o kept.what", "names no format");
}

#[test]
fn a_model_trained_on_a_folder_prunes() {
    let folder = folder_with_graph();
    let here = folder.path();
    std::fs::create_dir(here.join("own")).unwrap();
    for (at, name) in ["x1", "x2", "x3", "held", "unused"].into_iter().enumerate() {
        let lines = (0..30 + at).flat_map(|u| {
            (0..u).filter(move |v| (u * v) % 7 < 2).map(move |v| format!("{u} {v}\n"))
        });
        std::fs::write(here.join(format!("own/{name}.txt")), lines.collect::<String>()).unwrap();
    }
    let line = "train gat own --published --skip unused --validate held --epochs 2 -o model";
    let report = answer(here, line);
    assert_eq!([&report["graphs"], &report["epochs"][1]["number"]], [4, 2]);
    assert!(
        report["trials"][1]["validation"]["roc_auc"].is_f64() && report["test"]["recall"].is_f64()
    );
    assert_answer(here, "prune g.txt --model model", json!({"size": 5, "status": "optimal"}));
    assert_refused(here, "estimate g.txt --model model", "a clique-pruning model");
    assert_refused(here, "train gat own --skip typo -o model", "starts with \"typo\"");
    assert_refused(here, "train gat own --features size -o model", "no feature is called");
    assert_refused(here, "train gat own --heads 0 -o model", "`heads`: expected 1 to 1024");
    assert_refused(here, "train gat own --heads 3 --width 16 -o model", "do not divide");
    assert_refused(here, "train gat own --learning-rate inf -o model", "a finite number");
}
