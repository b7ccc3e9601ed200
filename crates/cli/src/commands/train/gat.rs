//! `graphsieve train gat`: the model that prunes graphs for clique search.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use graphsieve::features::Feature;
use graphsieve::gat::{
    Dataset, Design, Encoding, Part, Quality, Trained, Training, training_graph,
};

use super::{Run, with_run};
use crate::input::Reading;
use crate::output::{self, Object};
use crate::{interrupt, solving};

#[derive(clap::Args)]
pub struct Args {
    /// Graph files or folders to learn from
    #[arg(value_name = "GRAPHS")]
    paths: Vec<PathBuf>,
    /// How many graphs to generate as well [default: 0, or 160 without GRAPHS]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=100_000))]
    graphs: Option<u64>,
    /// Leave out the files whose names start like this
    #[arg(long, value_name = "PREFIX,...", value_delimiter = ',')]
    skip: Vec<String>,
    /// Validate on the files whose names start like this [default: a random fifth]
    #[arg(long, value_name = "PREFIX,...", value_delimiter = ',')]
    validate: Vec<String>,
    /// Test on the files whose names start like this [default: a random tenth]
    #[arg(long, value_name = "PREFIX,...", value_delimiter = ',')]
    test: Vec<String>,
    /// Leave out graphs with a smaller clique number
    #[arg(long, value_name = "K", default_value_t = 1)]
    min_clique: usize,
    /// Leave out graphs of which the network would see more edges
    #[arg(long, value_name = "N")]
    max_edges: Option<usize>,
    /// Leave out graphs that take longer to label
    #[arg(long, value_name = "SECONDS", value_parser = solving::seconds, default_value = "60")]
    label_time: Duration,
    /// Follow the publication: its five features, sizes, loss, dropout and constant rate
    #[arg(long)]
    published: bool,
    /// The features that the model reads, such as degree,core,truss
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    features: Vec<Feature>,
    /// The numbers of attention layers to try [default: 2]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    layers: Vec<usize>,
    /// The numbers of heads to try [default: 4, published 5]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    heads: Vec<usize>,
    /// The widths to try, which the heads must divide [default: 4 a head, published 5 and 10 a head]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    width: Vec<usize>,
    /// The share of values dropped between layers [default: 0, published 0.3]
    #[arg(long, value_name = "RATE")]
    dropout: Option<f32>,
    /// The power of the class ratio that weighs a clique's node [default: 0.5, published 1]
    #[arg(long, value_name = "POWER")]
    balance: Option<f64>,
    #[command(flatten)]
    run: Run,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let mut files = super::graph_files(&args.paths)?;
    args.run.check_paths(&files)?;
    // A mistyped prefix would silently let held-out graphs into training.
    for prefix in args.skip.iter().chain(&args.validate).chain(&args.test) {
        let is_used = files.iter().any(|file| starts_with(file, std::slice::from_ref(prefix)));
        ensure!(is_used, "no file's name starts with {prefix:?}");
    }
    files.retain(|file| !starts_with(file, &args.skip));
    args.training(&Dataset::new(args.encoding()))?.check()?;

    let data = args.dataset(&files)?;
    let mut output = output::lock();
    if interrupt::happened() {
        return Ok(());
    }
    if !json {
        writeln!(output, "{} graphs, labelled by exact search", data.graph_count())?;
    }
    let mut heading = None;
    let Trained { model, trials, chosen, test, .. } =
        args.training(&data)?.run(|sizes, epoch| {
            // A closed output must not cost the model.
            if !json && heading.replace(sizes.clone()).as_ref() != Some(sizes) {
                _ = writeln!(output, "{sizes}");
            }
            _ = (!json).then(|| super::write_epoch(&mut *output, epoch));
        })?;
    let (history, last) = (&trials[chosen].history, &trials[trials.len() - 1].history);
    let path = args.run.save(last, |path| model.save(path))?;

    if json {
        let mut object = Object::new(&mut *output);
        object.field("graphs", data.graph_count())?.field("epochs", &history.epochs)?;
        object.field("kept_epoch", history.kept_epoch)?.field("stop", last.stop)?;
        object.field("design", model.design())?.field("trials", &trials)?;
        object.field("test", test)?.field("model", path.to_string_lossy())?.end()?;
        return Ok(());
    }
    writeln!(output, "kept epoch {} of {}", history.kept_epoch, model.design())?;
    for (name, quality) in [("validation", trials[chosen].validation), ("test", test)] {
        if let Some(Quality { balanced_accuracy, recall, roc_auc, excess, .. }) = quality {
            write!(output, "{name}: balanced accuracy {balanced_accuracy:.3}, ")?;
            writeln!(output, "recall {recall:.3}, ROC AUC {roc_auc:.3}, excess {excess:.2}")?;
        }
    }
    Ok(writeln!(output, "wrote {}", path.display())?)
}

fn starts_with(file: &Path, prefixes: &[String]) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

impl Args {
    fn encoding(&self) -> Encoding {
        let usual = if self.published { Encoding::published() } else { Encoding::default() };
        match self.features.is_empty() {
            true => usual,
            false => Encoding { features: self.features.clone(), ..usual },
        }
    }

    fn dataset(&self, files: &[PathBuf]) -> anyhow::Result<Dataset> {
        let mut data = Dataset::new(self.encoding())
            .min_clique(self.min_clique)
            .max_edges(self.max_edges.unwrap_or(usize::MAX))
            .time_limit(self.label_time)
            .cancel(interrupt::token());
        let generated = self.graphs.unwrap_or(if self.paths.is_empty() { 160 } else { 0 });
        let bar = super::progress_bar(files.len() + generated as usize, "labelled");
        for file in bar.wrap_iter(files.iter()) {
            let held_out = [(&self.test, Part::Test), (&self.validate, Part::Validation)];
            let part = held_out.iter().find(|(prefixes, _)| starts_with(file, prefixes));
            for graph in super::read_graphs(file, &self.reading)? {
                if let Err(reason) = data.add(&graph, part.map(|&(_, part)| part)) {
                    let name = file.display();
                    bar.suspend(|| output::note(format_args!("note: left out {name}: {reason}")));
                }
            }
        }
        let part = (!files.is_empty()).then_some(Part::Training);
        for index in bar.wrap_iter(0..generated) {
            // A generated graph that the limits leave out is no loss worth a note.
            _ = data.add(&training_graph(self.run.seed, index)?, part);
        }
        Ok(data)
    }

    fn grid(&self) -> Vec<Design> {
        let usual = if self.published { Design::published() } else { Design::default() };
        let or = |asked: &[usize], usual: &[usize]| {
            if asked.is_empty() { usual } else { asked }.to_vec()
        };
        let head_widths = if self.published { &[5, 10][..] } else { &[usual.width / usual.heads] };
        let mut grid = Vec::new();
        for layers in or(&self.layers, &[usual.layers]) {
            for heads in or(&self.heads, &[usual.heads]) {
                let widths: Vec<_> =
                    head_widths.iter().map(|one| heads.saturating_mul(*one)).collect();
                let sized = |width| Design { layers, heads, width, ..usual.clone() };
                grid.extend(or(&self.width, &widths).into_iter().map(sized));
            }
        }
        grid
    }

    fn training<'a>(&self, data: &'a Dataset) -> anyhow::Result<Training<'a>> {
        let mut training = Training::new(data).grid(self.grid());
        if self.published {
            training = training.published();
        }
        training = self.dropout.into_iter().fold(training, Training::dropout);
        training = self.balance.into_iter().fold(training, Training::balance);
        Ok(with_run!(training, self.run, self.run.device.open()?))
    }
}
