//! The graph file of a command, and the options for reading it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};
use graphsieve::io::{Column, Format, GraphFile, Graphs, Limits, ReadError, ReadOptions};
use graphsieve::{Direction, Labels, Node};

#[derive(Args)]
pub struct Input {
    /// A graph file, compressed or not, or - for standard input
    #[arg(value_name = "FILE")]
    path: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Reading {
    /// Skip detection: edge-list, matrix-market, dimacs, dimacs-binary, metis, pace, graph6,
    /// sparse6, pajek, gml or graphml
    #[arg(long, help_heading = "Reading")]
    format: Option<Format>,
    /// Which arcs of a directed file make an edge
    #[arg(long, default_value = "either", help_heading = "Reading")]
    direction: Arcs,
    /// Whether an edge list starts with column names or a size line
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true, help_heading = "Reading")]
    header: Option<bool>,
    /// What separates the columns: one character, tab or space
    #[arg(long, value_parser = separator, help_heading = "Reading")]
    separator: Option<u8>,
    /// The two columns of nodes, by name or by position from 1
    #[arg(long, value_name = "A,B", value_parser = two_columns, help_heading = "Reading")]
    columns: Option<(Column, Column)>,
    /// Keep only edges that score at least this
    #[arg(long, value_name = "X", allow_negative_numbers = true, help_heading = "Reading")]
    min_score: Option<f64>,
    /// The column of scores, by name or by position from 1
    #[arg(long, value_name = "COLUMN", value_parser = column, help_heading = "Reading")]
    score_column: Option<Column>,
    /// Take the two columns as separate sets of nodes
    #[arg(long, help_heading = "Reading")]
    bipartite: bool,
    /// Name nodes by the ids in the edges, exactly as spelled
    #[arg(long, help_heading = "Reading")]
    verbatim_labels: bool,
    /// The file to read in a zip archive
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    member: Option<String>,
    /// The most nodes without an edge that a file may declare
    #[arg(long, value_name = "N", help_heading = "Reading")]
    #[arg(default_value_t = Limits::default().declared_nodes)]
    max_nodes: usize,
    /// The longest line
    #[arg(long, value_name = "BYTES", help_heading = "Reading")]
    #[arg(default_value_t = Limits::default().line_bytes)]
    max_line: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Arcs {
    /// An arc in either direction
    Either,
    /// Arcs in both directions
    Both,
}

impl Input {
    /// Every graph of the file, in order.
    pub fn open(&self) -> Result<Graphs<'static>, ReadError> {
        let (bytes, name) = open(&self.path)?;
        self.reading.options().open_from(bytes, &name)
    }

    /// The file's only graph.
    pub fn read(&self) -> Result<GraphFile, ReadError> {
        self.reading.read(&self.path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn direction(&self) -> Direction {
        self.reading.direction()
    }
}

/// The bytes of a file, or of standard input for `-`, and their name in errors.
pub fn open(path: &Path) -> Result<(Box<dyn Read + Send>, String), ReadError> {
    static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    let failed = |error: io::Error| ReadError::from(error).in_file(&name);
    if path != "-" {
        Ok((Box::new(File::open(path).map_err(failed)?), name))
    } else if STDIN_IS_TAKEN.swap(true, Ordering::Relaxed) {
        Err(failed(io::Error::other("it can be read only once, so only one file may be -")))
    } else {
        Ok((Box::new(io::stdin()), name))
    }
}

/// The rows of a file of label pairs.
pub fn read_pairs(path: &Path, labels: &Labels) -> anyhow::Result<Vec<(Node, Node)>> {
    let (bytes, name) = open(path)?;
    Ok(graphsieve::io::read_pairs(bytes, &name, labels)?)
}

impl Reading {
    /// The only graph of a file.
    pub fn read(&self, path: &Path) -> Result<GraphFile, ReadError> {
        let (bytes, name) = open(path)?;
        self.options().read_from(bytes, &name)
    }

    fn direction(&self) -> Direction {
        match self.direction {
            Arcs::Either => Direction::Either,
            Arcs::Both => Direction::Both,
        }
    }

    pub fn options(&self) -> ReadOptions {
        let limits = Limits {
            declared_nodes: self.max_nodes,
            line_bytes: self.max_line,
            ..Limits::default()
        };
        let mut options = ReadOptions::new()
            .limits(limits)
            .bipartite(self.bipartite)
            .verbatim_labels(self.verbatim_labels)
            .direction(self.direction());
        options = self.format.into_iter().fold(options, ReadOptions::format);
        options = self.header.into_iter().fold(options, ReadOptions::header);
        options = self.separator.into_iter().fold(options, ReadOptions::separator);
        options = self.min_score.into_iter().fold(options, ReadOptions::min_score);
        options = self.score_column.iter().cloned().fold(options, ReadOptions::score_column);
        options = self.member.iter().fold(options, ReadOptions::member);
        self.columns.iter().cloned().fold(options, |options, (a, b)| options.columns(a, b))
    }
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("expected one character, tab or space"),
    }
}

fn column(text: &str) -> Result<Column, &'static str> {
    match text.trim().parse::<usize>() {
        Ok(position) => position.checked_sub(1).map(Column::Index).ok_or("positions start at 1"),
        Err(_) => Ok(text.trim().into()),
    }
}

fn two_columns(text: &str) -> Result<(Column, Column), &'static str> {
    let (source, target) = text.split_once(',').ok_or("expected two columns with a comma")?;
    Ok((column(source)?, column(target)?))
}
