//! The commands that read, write and solve graphs.

mod common;

use std::fs;
use std::io::Read;
use std::process::Stdio;

use common::*;
use serde_json::{Value, json};
use tempfile::TempDir;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "people.csv",
            "source,target\nAda,\"B \"\"o\"\"\"\nAda,Cy\nCy,\"B \"\"o\"\"\"\nCy,Di\nDi,Di\nCy,Ada\n",
        ),
        ("weighted.clq", "p edge 4 4\nn 4 18446744073709551615\ne 1 2\ne 1 3\ne 2 3\ne 3 4\n"),
        ("negative.clq", "p edge 2 1\nn 2 -1\ne 1 2\n"),
        ("short.clq", "p edge 4 3\ne 1 2\n"),
        ("wrong.clq", "p edge 4 2\ne 1 2\ne 1 9\n"),
        ("empty.txt", ""),
        ("three.g6", "?\nBw\nB?\n"),
        ("broken.g6", "Bw\nB?\nDw\nBw\n"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn sorted_cliques(answer: &Value) -> Vec<String> {
    let mut cliques: Vec<_> =
        answer["cliques"].as_array().unwrap().iter().map(Value::to_string).collect();
    cliques.sort();
    cliques
}

#[test]
fn answers_use_the_labels_of_the_file() {
    let folder = folder();
    let check = |line, expected| assert_answer(folder.path(), line, expected);
    let triangle = json!([["Ada", "B \"o\"", "Cy"]]);
    check(
        "info people.csv",
        json!({"nodes": 4, "edges": 4, "loops_dropped": 1, "repeats_merged": 1}),
    );
    check(
        "cliques people.csv",
        json!({"cliques": triangle, "size": 3, "upper_bound": 3, "count": 1, "status": "optimal"}),
    );
    check("cliques people.csv --one", json!({"cliques": triangle}));
    check("cliques people.csv --containing Di", json!({"cliques": [["Cy", "Di"]]}));
    check("cliques people.csv --has-size 4", json!({"exists": false}));
    check(
        "cliques people.csv --maximal --count",
        json!({"count": 2, "histogram": {"2": 1, "3": 1}}),
    );
    check("cliques people.csv --maximal --min-size 3", json!({"cliques": triangle}));
    check("cliques people.csv --maximal --limit 1", json!({"count": 1, "status": "truncated"}));
    check("stable people.csv", json!({"size": 2, "upper_bound": 2, "status": "optimal"}));
    check("stable people.csv --count", json!({"count": 2}));
    check("stable people.csv --cover", json!({"size": 2, "lower_bound": 2}));
    check("stable people.csv --histogram", json!({"histogram": {"2": 1}, "unproven": 0}));
}

#[test]
fn a_person_can_tell_where_each_label_ends() {
    let folder = folder();
    fs::write(folder.path().join("odd.csv"), "from,to\n\"Doe, J\",\"two\nlines\"\n").unwrap();
    let output = command(folder.path(), "cliques odd.csv").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.ends_with("  \"Doe, J\", \"two\\nlines\"\n"), "{text}");
}

#[test]
fn a_weight_beyond_64_bits_is_printed_exactly() {
    let output = run(folder().path(), "cliques weighted.clq --one --weighted");
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.contains(r#"[["3","4"]]"#) && text.contains(r#""weight":18446744073709551616"#),
        "{text}"
    );
}

#[test]
fn bad_input_names_the_file_the_line_and_the_cause() {
    let folder = folder();
    let refused = |line, reason| assert_refused(folder.path(), line, reason);
    refused("cliques absent.txt", "absent.txt");
    refused("cliques empty.txt", "empty");
    refused("info short.clq", "short.clq");
    refused("stable wrong.clq", "line 3");
    refused("cliques negative.clq --one --weighted", "node \"2\" has the weight -1");
    refused(
        "cliques people.csv --containing Ada --containing Di",
        "\"Ada\" and \"Di\" are not joined",
    );
    refused("cliques people.csv --containing Zed", "no node is called \"Zed\"");
    refused("cliques people.csv --time-limit -1", "seconds");
    refused("generate gnp -n 5 -p 2 -o out.clq", "probability");
    refused("convert people.csv -o ./people.csv", "is the input");
    refused("cliques people.csv --maximal --min-size 3 --max-size 2", "--min-size");
    refused("info people.csv --threads 1025", "1024");
    refused("merge - -", "only once");
}

#[test]
fn a_stream_is_answered_in_order_up_to_a_bad_line() {
    let folder = folder();
    let sizes = |line| {
        objects(&run(folder.path(), line))
            .iter()
            .map(|answer| answer["size"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(sizes("stable three.g6"), [0, 1, 3]);
    assert_eq!(sizes("cliques three.g6"), [0, 3, 1]);
    for line in ["stable broken.g6", "cliques broken.g6"] {
        assert_eq!(sizes(line).len(), 2);
        assert_refused(folder.path(), line, "line 3");
    }
    let partial = &objects(&run(folder.path(), "stable broken.g6 --histogram"))[0];
    assert_eq!(partial, &json!({"histogram": {"1": 1, "3": 1}, "unproven": 0, "complete": false}));
}

#[test]
fn a_long_stream_gives_the_same_sizes_as_single_searches() {
    let folder = folder();
    run(folder.path(), "generate gnp -n 66 -p 0.7 --count 1500 -o many.g6");
    let sizes = |line, key: fn(&Value) -> u64| {
        objects(&run(folder.path(), line)).iter().map(key).collect::<Vec<_>>()
    };
    let swept = sizes("stable many.g6 --threads 3", |answer| answer["size"].as_u64().unwrap());
    assert_eq!(swept.len(), 1500);
    assert_eq!(
        swept,
        sizes("stable many.g6 --cover", |answer| 66 - answer["size"].as_u64().unwrap())
    );
}

#[test]
fn conversion_keeps_isolated_nodes() {
    let folder = folder();
    answer(folder.path(), "generate gnm -n 40 -m 15 -o sparse.clq");
    let alpha = answer(folder.path(), "stable sparse.clq")["size"].clone();
    for name in ["a.txt", "a.mtx.gz", "a.s6", "a.gr"] {
        answer(folder.path(), &format!("convert sparse.clq -o {name}"));
        assert_eq!(answer(folder.path(), &format!("stable {name}"))["size"], alpha, "{name}");
    }
}

#[test]
fn merged_shards_equal_the_whole_search() {
    let folder = folder();
    let path = folder.path();
    answer(path, "generate gnp -n 90 -p 0.6 -o dense.clq");
    for index in 1..=3 {
        let output = run(path, &format!("cliques dense.clq --shard {index}/3"));
        fs::write(path.join(format!("{index}.json")), output.stdout).unwrap();
    }
    let (whole, merged) =
        (answer(path, "cliques dense.clq"), answer(path, "merge 3.json 1.json 2.json"));
    assert_eq!(sorted_cliques(&merged), sorted_cliques(&whole));
    assert!(["size", "upper_bound", "count", "status"].iter().all(|key| merged[key] == whole[key]));
    assert_refused(path, "merge 1.json 3.json", "shard 2/3 is missing");
    fs::write(path.join("2.json"), run(path, "cliques people.csv --shard 2/3").stdout).unwrap();
    assert_refused(path, "merge 1.json 2.json 3.json", "foreign");
}

#[test]
fn a_time_limit_is_a_status() {
    let folder = folder();
    answer(folder.path(), "generate gnp -n 600 -p 0.9 -o hard.clq");
    let best = answer(folder.path(), "cliques hard.clq --time-limit 0.05");
    assert_eq!(best["status"], "time_limit");
    assert_eq!(best["cliques"][0].as_array().unwrap().len(), best["size"]);
}

/// Starts a listing that would never end, and waits for its first bytes.
fn endless_listing(folder: &TempDir) -> std::process::Child {
    let pairs = (0..120).flat_map(|u| (0..u).map(move |v| (u, v))).filter(|(u, v)| u / 2 != v / 2);
    let text: String = pairs.map(|(u, v)| format!("{u} {v}\n")).collect();
    fs::write(folder.path().join("endless.txt"), text).unwrap();
    let mut command = command(folder.path(), "cliques endless.txt --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 1]).unwrap();
    child
}

#[test]
fn a_closed_pipe_ends_a_listing_quietly() {
    let folder = folder();
    let mut child = endless_listing(&folder);
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_finishes_the_answer_so_far() {
    let folder = folder();
    let child = endless_listing(&folder);
    let signal = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let answer: Value = serde_json::from_slice(&[b"{", &output.stdout[..]].concat()).unwrap();
    assert_eq!((output.status.code(), &answer["status"]), (Some(130), &json!("cancelled")));
    assert_eq!(answer["cliques"].as_array().unwrap().len(), answer["count"]);
}

#[test]
fn the_ilp_answers_or_says_how_to_get_it() {
    let folder = folder();
    if cfg!(feature = "ilp") {
        assert_answer(
            folder.path(),
            "stable people.csv --method ilp",
            json!({"size": 2, "status": "optimal"}),
        );
        assert_answer(
            folder.path(),
            "stable people.csv --method ilp-edges --weighted",
            json!({"weight": 2}),
        );
    } else {
        assert_refused(folder.path(), "stable people.csv --method ilp", "--features ilp");
    }
}
