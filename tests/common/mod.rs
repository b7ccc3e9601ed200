//! The data folder that the corpus tests read.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::PathBuf;

// The cells of `answers.tsv`.
pub const NODES: usize = 0;
pub const OMEGA: usize = 2;
pub const CLIQUE_COUNT: usize = 3;
pub const ALPHA: usize = 4;

pub fn data() -> PathBuf {
    std::env::var_os("GRAPHSIEVE_DATA").expect("set GRAPHSIEVE_DATA to the data folder").into()
}

/// Each row's file, and the cells that follow it where they are whole numbers.
pub fn table(name: &str) -> Vec<(String, Vec<Option<usize>>)> {
    let text = std::fs::read_to_string(data().join(name)).expect("the table is missing");
    let row = |line: &str| {
        let (file, rest) = line.split_once('\t').unwrap();
        (file.to_owned(), rest.split('\t').map(|cell| cell.parse().ok()).collect())
    };
    let rows: Vec<_> = text.lines().skip(1).map(row).collect();
    assert!(!rows.is_empty());
    rows
}
