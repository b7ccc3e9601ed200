//! `landmarks` and `rewire`, as a script uses them.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with a chain of four people, and a separate couple.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let edges = "source,target\nAda L,Bo\nBo,Cy\nCy,Di\nEd,Flo\n";
    std::fs::write(folder.path().join("graph.csv"), edges).unwrap();
    folder
}

/// The objects that a command prints, or its error.
fn run(folder: &TempDir, arguments: &str) -> Result<Vec<Value>, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_graphsieve"));
    let output =
        command.current_dir(folder).args(arguments.split(' ')).arg("--json").output().unwrap();
    match output.status.code() {
        Some(0) => Ok(serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter()
            .map(Result::unwrap)
            .collect()),
        Some(2) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

#[test]
fn queries_answer_each_row_in_order() {
    let folder = folder();
    assert_eq!(run(&folder, "landmarks build graph.csv -o index").unwrap()[0]["dimension"], 4);
    for pairs in [
        "Di,Ada L\nBo,Bo\nBo,Ed\nDi,Ada L\n",
        "\u{feff}from;to\r\nDi;Ada L\r\n\r\nBo;Bo\r\nBo;Ed\r\nDi;Ada L",
        "# to check\nDi \"Ada L\"\nBo Bo\nBo Ed\nDi \"Ada L\"\n",
    ] {
        std::fs::write(folder.path().join("pairs"), pairs).unwrap();
        let answers =
            run(&folder, "landmarks query index pairs --exact --graph graph.csv").unwrap();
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
    run(&folder, "landmarks build graph.csv -o index --selection cascade --sets 2").unwrap();
    let index = std::fs::read(folder.path().join("index")).unwrap();
    let files = [("cut", &index[..99]), ("pairs", b"Bo Cy\n"), ("typo", b"Bo Cy\nBo Cyy\n")];
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    for (arguments, message) in [
        ("landmarks query cut pairs", "damaged"),
        ("landmarks query index typo", "line 2: unknown label"),
        ("landmarks query index pairs --exact --graph typo", "another graph"),
        ("landmarks build graph.csv -o index --memory 0.01KB", "budget is 10 bytes"),
        ("landmarks build graph.csv -o graph.csv", "is the input"),
        ("rewire graph.csv --rule mas -o ./graph.csv", "is the input"),
        ("rewire graph.csv --rule tas --thresholds 0", "`thresholds`"),
    ] {
        let error = run(&folder, arguments).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(std::fs::read(folder.path().join("index")).unwrap(), index);
}

#[test]
fn a_rewired_table_reads_back() {
    let folder = folder();
    std::fs::write(folder.path().join("pairs"), "Bo Di\n").unwrap();
    let report =
        &run(&folder, "rewire graph.csv --rule mas -o out.tsv --resistance pairs").unwrap()[0];
    assert_eq!([&report["nodes"], &report["edges"], &report["components_after"]], [6, 7, 2]);
    let resistance = |side: &str| report["resistances"][0][side].as_f64().unwrap();
    assert!((resistance("before") - 2.0).abs() < 1e-9 && (resistance("after") - 0.5).abs() < 1e-9);
    let table = std::fs::read_to_string(folder.path().join("out.tsv")).unwrap();
    assert!(table.starts_with("source\ttarget\tweight\nAda L\tBo\t5.0\n"));
    assert_eq!(run(&folder, "info out.tsv").unwrap()[0]["edges"], 7);
}
