use std::borrow::Borrow;
use std::sync::atomic::{AtomicUsize, Ordering};

use graphsieve_graph::save::Checksum;
use graphsieve_graph::{CancelToken, Graph};
use graphsieve_nn::check::require_within;
use rayon::prelude::*;

use crate::error::Result;
use crate::input::Input;
use crate::{Design, Label, Labeller, MAX_MODEL_NODES, RandomGraphs};

/// The most graphs in a data set. At the default image size they take 40 GB.
pub const MAX_GRAPHS: usize = 10_000_000;

#[derive(Debug, Clone)]
pub(crate) struct Example {
    pub(crate) input: Input,
    pub(crate) label: Label,
}

/// Labelled graphs, encoded for one [`Design`]. The graphs themselves are not kept.
#[derive(Debug, Clone)]
pub struct Dataset {
    pub(crate) design: Design,
    pub(crate) examples: Vec<Example>,
}

impl Dataset {
    /// Each graph's label, in order.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Label> {
        self.examples.iter().map(|example| example.label)
    }

    pub(crate) fn checksum(&self) -> u32 {
        let mut checksum = Checksum::new();
        for Example { input, label } in &self.examples {
            checksum.update(&input.levels);
            checksum.update(&(label.size as u64).to_le_bytes());
        }
        checksum.finalize()
    }
}

/// Labels and encodes graphs in parallel. The result is the same at any thread count.
///
/// The [`Labeller`] decides the time. Each graph leaves one byte for each pixel. The [crate](crate)
/// has an example.
#[derive(Clone)]
#[must_use]
pub struct DatasetBuilder<'a> {
    design: Design,
    labeller: Labeller,
    cancel: CancelToken,
    observer: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

impl<'a> DatasetBuilder<'a> {
    /// Encodes for `design`, and labels with the default [`Labeller`].
    pub fn new(design: Design) -> Self {
        Self { design, labeller: Labeller::default(), cancel: CancelToken::new(), observer: None }
    }

    /// Sets how labels are found.
    pub fn labeller(self, labeller: Labeller) -> Self {
        Self { labeller, ..self }
    }

    /// Fails with [`CnnError::Cancelled`](crate::CnnError::Cancelled) once `cancel` is cancelled.
    pub fn cancel(self, cancel: CancelToken) -> Self {
        Self { cancel, ..self }
    }

    /// Tells `observer` the graphs done, and their number.
    pub fn progress(self, observer: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// A data set of the first `count` graphs of a random sequence.
    pub fn generate(&self, graphs: &RandomGraphs, count: usize) -> Result<Dataset> {
        self.build(count, |index| graphs.graph(index))
    }

    /// A data set of the caller's graphs, each of at most [`MAX_MODEL_NODES`] nodes.
    pub fn label(&self, graphs: &[impl Borrow<Graph> + Sync]) -> Result<Dataset> {
        graphs.iter().try_for_each(|graph| check_size(graph.borrow().node_count()))?;
        self.build(graphs.len(), |index| Ok::<&Graph, _>(graphs[index].borrow()))
    }

    fn build<G: Borrow<Graph>>(
        &self,
        count: usize,
        graph: impl Fn(usize) -> Result<G> + Sync,
    ) -> Result<Dataset> {
        self.design.check()?;
        require_within("graphs", count, 0..=MAX_GRAPHS)?;
        let done = AtomicUsize::new(0);
        let example = |index| {
            let graph = graph(index)?;
            let label = self.labeller.label_unless(graph.borrow(), &self.cancel)?;
            let input = Input::new(graph.borrow(), &self.design)?;
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            self.observer.inspect(|observer| observer(done, count));
            Ok(Example { input, label })
        };
        let examples = (0..count).into_par_iter().map(example).collect::<Result<_>>()?;
        Ok(Dataset { design: self.design.clone(), examples })
    }
}

pub(crate) fn check_size(node_count: usize) -> Result<()> {
    Ok(require_within("nodes", node_count, 0..=MAX_MODEL_NODES)?)
}
