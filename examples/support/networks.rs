//! The graphs and the model that the pruning examples take from their arguments:
//! `[FOLDER [MODEL [PREFIX,...]]]`, where the model may be `shipped`.

#![allow(dead_code)] // No example uses all of it.

use graphsieve::gat::{Model, Scores, training_graph};
use graphsieve::nn::candle::Device;
use graphsieve::{Graph, io};

use crate::support::Result;

/// The families that no model is trained or selected on.
const TEST_PREFIXES: &str = "socfb-,soc-,web-,ca-,gemsec-";

pub fn model() -> Result<Model> {
    Ok(match std::env::args().nth(2).filter(|name| name != "shipped") {
        Some(path) => Model::load(path, &Device::Cpu)?,
        None => Model::shipped(&Device::Cpu)?,
    })
}

/// Calls `visit` with each chosen file's name and graph, or with fresh generated graphs.
pub fn each(mut visit: impl FnMut(&str, &Graph) -> Result<()>) -> Result<()> {
    let Some(folder) = std::env::args().nth(1) else {
        let seed = u64::MAX;
        return (0..8)
            .try_for_each(|at| visit(&format!("generated-{at}"), &training_graph(seed, at)?));
    };
    let prefixes = std::env::args().nth(3).unwrap_or(TEST_PREFIXES.into());
    let mut files = std::fs::read_dir(&folder)?.collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| {
        prefixes.split(',').any(|prefix| file.file_name().to_string_lossy().starts_with(prefix))
    });
    if files.is_empty() {
        return Err(format!("no file in {folder} starts with one of {prefixes}").into());
    }
    files.sort_by_key(|file| file.path());
    for file in files {
        let name = file.file_name().to_string_lossy().into_owned();
        let stem = name.trim_end_matches(".gz").trim_end_matches(".b");
        visit(stem.rsplit_once('.').map_or(stem, |cut| cut.0), &io::read(file.path())?.graph)?;
    }
    Ok(())
}

/// Core numbers in place of a model. Only the innermost core scores ½ or more, so that the
/// descent may stop as soon as the answer settles.
pub fn core_scores(graph: &Graph) -> Result<Scores> {
    let cores = graph.core_numbers();
    let most = cores.iter().copied().max().unwrap_or(0) as f32 + 1.0;
    Ok(Scores::new(cores.iter().map(|&core| 0.5 * (core as f32 + 1.0) / most).collect())?)
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    graphsieve::nn::metrics::mean(values.into_iter().map(f64::ln)).exp()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let middle = |at: usize| values.get(at).copied().unwrap_or(f64::NAN);
    (middle(values.len() / 2) + middle(values.len().saturating_sub(1) / 2)) / 2.0
}
