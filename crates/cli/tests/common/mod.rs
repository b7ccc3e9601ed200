//! Running the built command in a scratch folder.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// The command with the arguments in `line`, which are separated by spaces.
pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_graphsieve"));
    command.current_dir(folder).args(line.split(' '));
    command
}

pub fn run(folder: &Path, line: &str) -> Output {
    command(folder, line).arg("--json").output().unwrap()
}

pub fn objects(output: &Output) -> Vec<Value> {
    let lines = std::str::from_utf8(&output.stdout).unwrap().lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn answer(folder: &Path, line: &str) -> Value {
    let output = run(folder, line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Checks the fields that `expected` has.
pub fn assert_answer(folder: &Path, line: &str, expected: Value) {
    let found = answer(folder, line);
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(found.get(key), Some(value), "{key} of `{line}`");
    }
}

pub fn assert_refused(folder: &Path, line: &str, reason: &str) {
    let output = run(folder, line);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains(reason), "{line}: {message}");
}
