//! The commands `train surrogate` and `landmarks estimate`.

#![cfg(feature = "learn")]

mod common;

use common::{answer, assert_refused, objects, run};
use serde_json::json;

#[test]
fn a_trained_surrogate_estimates_pairs() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    std::fs::write(here.join("g.txt"), "a b\nb c\nc d\nx y\n").unwrap();
    std::fs::write(here.join("pairs"), "a d\nb b\na x\n").unwrap();
    std::fs::write(here.join("unknown"), "a d\na z\n").unwrap();
    for source in ["--graphs 12 --nodes 10-20 --layer gin --width 8,4", "g.txt g.txt g.txt"] {
        let report = answer(here, &format!("train surrogate {source} --epochs 2 -o model"));
        assert!(
            report["epochs"][1]["validation"]["loss"].is_f64() && report["test"]["mse"].is_f64()
        );
        let rows = objects(&run(here, "landmarks estimate g.txt pairs --model model"));
        assert!(rows[0]["estimate"].as_f64() >= Some(1.0) && rows[0].get("lower").is_none());
        assert_eq!(rows[1]["estimate"], 0.0);
        assert_eq!(
            rows[2],
            json!({"source": "a", "target": "x", "reachable": false, "estimate": null})
        );
    }
    assert_refused(here, "landmarks estimate g.txt unknown --model model", "\"z\"");
    assert_refused(here, "landmarks estimate g.txt pairs --model model --levels 40", "1 to 20");
    assert_refused(here, "prune g.txt --model model", "a distance surrogate");
    assert_refused(here, "train surrogate --layer mlp -o model", "gcn, sage, gin or gat");
    assert_refused(here, "train surrogate g.txt -o model", "three graphs");
    assert_refused(here, "train surrogate --nodes 999999999 -o model", "100 million");
}
