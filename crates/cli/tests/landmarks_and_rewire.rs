//! `landmarks` and `rewire`, as a script uses them.

mod common;

use common::{answer, assert_refused, objects, run};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with a chain of four people, and a separate couple.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let edges = "source,target\nAda L,Bo\nBo,Cy\nCy,Di\nEd,Flo\n";
    std::fs::write(folder.path().join("graph.csv"), edges).unwrap();
    folder
}

#[test]
fn queries_answer_each_row_in_order() {
    let folder = folder();
    assert_eq!(answer(folder.path(), "landmarks build graph.csv -o index")["dimension"], 4);
    for pairs in [
        "Di,Ada L\nBo,Bo\nBo,Ed\nDi,Ada L\n",
        "\u{feff}from;to\r\nDi;Ada L\r\n\r\nBo;Bo\r\nBo;Ed\r\nDi;Ada L",
        "# to check\nDi \"Ada L\"\nBo Bo\nBo Ed\nDi \"Ada L\"\n",
    ] {
        std::fs::write(folder.path().join("pairs"), pairs).unwrap();
        let answers =
            objects(&run(folder.path(), "landmarks query index pairs --exact --graph graph.csv"));
        let column =
            |key: &str| answers.iter().map(|answer| answer[key].clone()).collect::<Value>();
        assert_eq!(column("distance"), json!([3, 0, null, 3]));
        assert_eq!(column("upper"), json!([3, 0, null, 3]));
        assert_eq!(column("reachable"), json!([true, true, false, true]));
        assert_eq!(column("target"), json!(["Ada L", "Bo", "Ed", "Ada L"]));
    }
}

#[test]
fn refusals_say_what_is_wrong() {
    let folder = folder();
    answer(folder.path(), "landmarks build graph.csv -o index --selection cascade --sets 2");
    let index = std::fs::read(folder.path().join("index")).unwrap();
    let files = [
        ("cut", &index[..99]),
        ("pairs", b"Bo Cy\n"),
        ("typo", b"Bo Cy\nBo Cyy\n"),
        ("genes", b"BRCA1 BRCA2\nBo Cy\n"),
        ("wide", b"pair,first,second,n\nDi,Bo,Cy,1\n"),
    ];
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    for (arguments, message) in [
        ("landmarks query cut pairs", "damaged"),
        ("landmarks query index genes", "line 1: unknown label"),
        ("landmarks query index wide", "`source` and `target`"),
        ("landmarks query index pairs --columns 2,3", "--graph"),
        ("landmarks build graph.csv -o x.npy --embedding ./x.npy", "two outputs"),
        ("landmarks build graph.csv -o index --embedding absent/x.npy", "existing folder"),
        ("rewire graph.csv --rule mas --resistance pairs -o pairs", "is the input"),
        ("rewire graph.csv --rule mas -o out.mtx", "name it .tsv"),
        ("landmarks query index typo", "line 2: unknown label"),
        ("landmarks query index pairs --exact --graph typo", "another graph"),
        ("landmarks build graph.csv -o index --memory 0.01KB", "budget is 10 bytes"),
        ("landmarks build graph.csv -o graph.csv", "is the input"),
        ("rewire graph.csv --rule mas -o ./graph.csv", "is the input"),
        ("rewire graph.csv --rule tas --thresholds 0", "`thresholds`"),
    ] {
        assert_refused(folder.path(), arguments, message);
    }
    assert_eq!(std::fs::read(folder.path().join("index")).unwrap(), index);
}

#[test]
fn a_rewired_table_reads_back() {
    let folder = folder();
    std::fs::write(folder.path().join("pairs"), "Bo Di\n").unwrap();
    let report = answer(folder.path(), "rewire graph.csv --rule mas -o out.tsv --resistance pairs");
    assert_eq!([&report["nodes"], &report["edges"], &report["components_after"]], [6, 7, 2]);
    let resistance = |side: &str| report["resistances"][0][side].as_f64().unwrap();
    assert!((resistance("before") - 2.0).abs() < 1e-9 && (resistance("after") - 0.5).abs() < 1e-9);
    let table = std::fs::read_to_string(folder.path().join("out.tsv")).unwrap();
    assert!(table.starts_with("source\ttarget\tweight\nAda L\tBo\t5.0\n"));
    assert_eq!(answer(folder.path(), "info out.tsv")["edges"], 7);
}
