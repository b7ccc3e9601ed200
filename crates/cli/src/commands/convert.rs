//! `graphsieve convert`: a graph file in another format.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use graphsieve::Labels;
use graphsieve::io::{Format, GraphFile, Writer};
use serde_json::json;

use crate::input::Input;
use crate::output::{self, note};
use crate::paths::check_outputs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    destination: Destination,
    /// The format to write, if the extension does not say
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
}

/// Where a command writes its graphs.
#[derive(clap::Args)]
pub struct Destination {
    /// The file to write (.txt, .csv, .tsv, .clq, .gr, .graph, .mtx, .g6 or .s6, perhaps with
    /// .gz), or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Destination {
    fn is_stdout(&self) -> bool {
        self.output.as_os_str() == "-"
    }

    /// Checks the destination, and gives the format asked for or else the extension's. Standard
    /// output takes an edge list.
    pub fn prepare(
        &self,
        asked: Option<Format>,
        input: Option<&Path>,
        json: bool,
    ) -> anyhow::Result<Format> {
        if self.is_stdout() {
            ensure!(!json, "--json and -o - both need standard output");
            return Ok(asked.unwrap_or(Format::EdgeList));
        }
        check_outputs([&self.output], input)?;
        asked.or_else(|| Format::from_path(&self.output)).with_context(|| {
            format!("{}: the extension names no format; pass --to", self.output.display())
        })
    }

    pub fn write_one(&self, writer: Writer<'_>, format: Format) -> anyhow::Result<()> {
        if self.is_stdout() {
            return self.write_many(|output| Ok(writer.write_to(output, format)?));
        }
        writer.format(format).write(&self.output).with_context(|| self.failure())
    }

    pub fn write_many(
        &self,
        content: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if self.is_stdout() {
            return content(&mut *output::lock());
        }
        Writer::write_file(&self.output, content).with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("{} was not written", self.output.display())
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let destination = &args.destination;
    let format = destination.prepare(args.to, Some(args.input.path()), json)?;
    let report = |file: &GraphFile| -> io::Result<()> {
        note_losses(file, format);
        let (nodes, edges) = (file.graph.node_count(), file.graph.edge_count());
        let summary = || json!({"format": format.name(), "nodes": nodes, "edges": edges});
        if json { writeln!(output::lock(), "{}", summary()) } else { Ok(()) }
    };
    if format.is_stream() {
        let mut graphs = args.input.open()?;
        return destination.write_many(|output| {
            graphs.try_for_each(|file| {
                let file = file?;
                Writer::new(&file.graph).write_to(&mut *output, format)?;
                Ok(report(&file)?)
            })
        });
    }
    let file = args.input.read()?;
    let writer = Writer::new(&file.graph).labels(&file.labels);
    destination.write_one(file.weights.iter().fold(writer, Writer::weights), format)?;
    Ok(report(&file)?)
}

fn note_losses(file: &GraphFile, format: Format) {
    let first = u32::from(!format.is_stream());
    let renumbered = file.labels != Labels::consecutive(first, file.labels.len());
    if renumbered && format != Format::EdgeList && !file.format.is_stream() {
        note(format_args!(
            "note: {format} numbers the nodes from {first}; an edge list keeps their labels"
        ));
    }
    if file.weights.is_some() && !matches!(format, Format::Dimacs | Format::Metis) {
        note(format_args!("note: {format} has no node weights; dimacs and metis keep them"));
    }
}
