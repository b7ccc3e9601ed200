//! From a data set and a graph to trained predictions.

use graphsieve_graph::Node;
use graphsieve_nn::check::require;
use graphsieve_nn::{Epoch, Features, History, Parameters, Result, SparseMatrix, metrics};
use graphsieve_rewire::{LabelledGraph, Rewired, Split, UNLABELLED};
use ndarray::{Array2, Axis, concatenate};

use super::gps::{Gps, MAX_DENSE_NODES};
use super::stack::Stack;
use super::task::{Labelled, NodeTask};
use super::tokens::Tokens;
use super::transformer::TokenTransformer;
use super::{Model, Network, Settings, laplacian_positions, weight_matrix};

/// With fewer updates in an epoch, a token model's patience runs out before it has learned.
const FEWEST_BATCHES: usize = 4;
/// Every batch embeds the whole graph, so more of them would make the time quadratic.
const MOST_BATCHES: usize = 32;
/// More classes than this, and than nodes, are ids by mistake. Each would cost a column.
const CLASSES_ALWAYS_ALLOWED: usize = 1 << 12;

/// A model, prepared for one data set and one graph on its nodes.
///
/// Its predictions are not proven. For fixed sizes, an epoch takes O(n × features + m) time and
/// space, and that of [`Model::Gps`] another O(n²) time. The [module](super) has an example.
pub struct Classifier<'a> {
    data: &'a LabelledGraph,
    settings: Settings,
    features: Features,
    structure: Structure,
}

/// What a model takes from the graph.
enum Structure {
    Nothing,
    Convolution(SparseMatrix),
    Attention(SparseMatrix),
    Tokens(Tokens),
}

/// A trained classifier's predictions and scores. An accuracy over no labelled nodes is NaN.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The predicted class of every node.
    pub predictions: Vec<u32>,
    /// The share of training nodes that are predicted rightly.
    pub train_accuracy: f64,
    /// The share of validation nodes. They chose the epoch, so this flatters the model.
    pub validation_accuracy: f64,
    /// The share of test nodes.
    pub test_accuracy: f64,
    /// The test accuracy of always guessing the training nodes' commonest class.
    pub majority_accuracy: f64,
    /// The epochs, and why they ended.
    pub history: History,
}

impl<'a> Classifier<'a> {
    /// Prepares a model to run on `graph`, which takes the place of the data set's own.
    /// [`Rewired::unchanged`] gives the original.
    pub fn new(data: &'a LabelledGraph, graph: &Rewired, settings: Settings) -> Result<Self> {
        settings.check()?;
        let node_count = graph.graph().node_count();
        for (name, rows) in [("features", data.features.nrows()), ("classes", data.classes.len())] {
            let problem = format_args!("it has {rows} rows, but the graph has {node_count} nodes");
            require(rows == node_count, name, problem)?;
        }
        let (class_count, most) = (data.class_count(), node_count.max(CLASSES_ALWAYS_ALLOWED));
        let problem = format_args!("they number {class_count} from 0, but can be at most {most}");
        require(class_count <= most, "classes", problem)?;
        let problem = format_args!(
            "gps attends between all pairs of nodes, and takes at most {MAX_DENSE_NODES}; \
             this graph has {node_count}, so choose gcn, nag, vcr or cr"
        );
        require(settings.model != Model::Gps || node_count <= MAX_DENSE_NODES, "model", problem)?;
        let convolution = || weight_matrix(graph)?.normalized();
        let structure = match settings.model {
            Model::Mlp => Structure::Nothing,
            Model::Gcn => Structure::Convolution(convolution()?),
            Model::Gps => Structure::Attention(convolution()?),
            Model::Nag => Structure::Tokens(Tokens::nag(graph, &settings)?),
            Model::Vcr => Structure::Tokens(Tokens::vcr(graph, &settings)?),
            Model::Cr => Structure::Tokens(Tokens::cr(graph, &settings)?),
        };
        let mut values = rescaled(&data.features)?;
        if matches!(settings.model, Model::Gps | Model::Nag) {
            values = concatenate![Axis(1), values, laplacian_positions(graph.graph())];
        }
        let values = values.as_standard_layout();
        let rows = values.as_slice().expect("the layout is standard");
        let features = Features::new(rows, values.ncols(), &settings.device)?;
        Ok(Self { data, settings, features, structure })
    }

    /// Trains from fresh weights on one split. Of the test nodes' classes, training sees only how
    /// many there are. Validation nodes only choose the epoch; without any, the last is kept.
    ///
    /// An [`UNLABELLED`] node gets a prediction, but is left out of any part of the split.
    pub fn fit(&self, split: &Split) -> Result<Fit> {
        self.fit_observed(split, |_| {})
    }

    /// Like [`fit`](Self::fit), and shows each epoch to `observe`.
    pub fn fit_observed(&self, split: &Split, observe: impl FnMut(&Epoch)) -> Result<Fit> {
        let split = self.labelled_part(split)?;
        let (settings, classes) = (&self.settings, &self.data.classes);
        let train = Labelled::new(&split.train, classes);
        let mut counts = vec![0; self.data.class_count()];
        train.classes.iter().for_each(|&class| counts[class as usize] += 1);
        let commonest = (0..).zip(&counts).max_by_key(|pair| pair.1).map_or(0, |pair| pair.0);

        let mut parameters = Parameters::seeded(settings.seed, &settings.device);
        let (network, batch_size) = self.network(&mut parameters, &train)?;
        let validation = Labelled::new(&split.validation, classes);
        let task = NodeTask { parameters, network, batch_size, train, validation };
        let history = settings.trainer().batch_size(batch_size).fit(&task, observe)?;

        let nodes: Vec<Node> = (0..classes.len() as Node).collect();
        let predictions: Vec<u32> = task.infer(&nodes)?.argmax(1)?.to_vec1()?;
        let accuracy = |nodes: &[Node], guess: &dyn Fn(usize) -> u32| {
            metrics::accuracy(nodes.iter().map(|&v| (guess(v as usize), classes[v as usize])))
        };
        let predicted = |node: usize| predictions[node];
        Ok(Fit {
            train_accuracy: accuracy(&split.train, &predicted),
            validation_accuracy: accuracy(&split.validation, &predicted),
            test_accuracy: accuracy(&split.test, &predicted),
            majority_accuracy: accuracy(&split.test, &|_| commonest),
            predictions,
            history,
        })
    }

    /// A new network, and the number of nodes that it takes at a time.
    fn network(
        &self,
        parameters: &mut Parameters,
        train: &Labelled,
    ) -> Result<(Box<dyn Network + '_>, usize)> {
        let (features, settings, classes) =
            (&self.features, &self.settings, self.data.class_count());
        let mut stack = |matrix| Stack::new(parameters, features, matrix, settings, classes);
        let network: Box<dyn Network> = match &self.structure {
            Structure::Nothing => Box::new(stack(None)?),
            Structure::Convolution(matrix) => Box::new(stack(Some(matrix))?),
            Structure::Attention(matrix) => {
                Box::new(Gps::new(parameters, features, matrix, settings, classes)?)
            }
            Structure::Tokens(tokens) => {
                let tokens = tokens.with_labels(train, classes, settings.seed);
                let network =
                    TokenTransformer::new(parameters, features, tokens, settings, classes)?;
                let wanted = settings.batch_size.min(train.nodes.len().div_ceil(FEWEST_BATCHES));
                let least = self.data.classes.len().div_ceil(MOST_BATCHES);
                return Ok((Box::new(network), wanted.max(least)));
            }
        };
        Ok((network, usize::MAX))
    }

    /// The split without its unlabelled nodes, if it is usable.
    fn labelled_part(&self, split: &Split) -> Result<Split> {
        let mut is_used = vec![false; self.data.classes.len()];
        for &node in split.train.iter().chain(&split.validation).chain(&split.test) {
            let at = node as usize;
            require(at < is_used.len(), "split", format_args!("it names the unknown node {node}"))?;
            require(!is_used[at], "split", format_args!("it names node {node} twice"))?;
            is_used[at] = true;
        }
        let is_labelled = |node: &Node| self.data.classes[*node as usize] != UNLABELLED;
        let [train, validation, test] = [&split.train, &split.validation, &split.test]
            .map(|nodes| nodes.iter().copied().filter(is_labelled).collect::<Vec<_>>());
        require(!train.is_empty(), "split", "it has no training nodes with a class")?;
        Ok(Split { train, validation, test })
    }
}

/// The features, scaled so that no column reaches further than the median one, and rows have a fixed
/// typical length. The defaults then suit any units, and neither a column of years nor a token's
/// weight can swamp the other features.
fn rescaled(features: &Array2<f32>) -> Result<Array2<f32>> {
    const ROW_LENGTH: f64 = 4.0;
    let is_finite = features.iter().all(|value| value.is_finite());
    require(is_finite, "features", "a value is not finite")?;
    let reaches = features.fold_axis(Axis(0), 0.0, |reach, value| value.abs().max(*reach));
    let mut sorted: Vec<f32> = reaches.iter().copied().filter(|&reach| reach > 0.0).collect();
    sorted.sort_by(f32::total_cmp);
    let median = sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or(1.0);
    let features = features / &reaches.mapv(|reach| (reach / median).max(1.0));
    let squares = features.fold(0.0, |sum, &value| sum + f64::from(value).powi(2));
    let length = (squares / features.nrows() as f64).sqrt();
    let factor = if length > 0.0 { ROW_LENGTH / length } else { 1.0 };
    Ok(features.mapv(|value| (factor * f64::from(value)) as f32))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::rescaled;

    #[test]
    fn a_column_in_large_units_does_not_swamp_the_others() {
        let plain = rescaled(&array![[1.0, 0.0, 1.0], [0.0, 1.0, 0.5]]).unwrap();
        assert_eq!(rescaled(&array![[1.0, 0.0, 2048.0], [0.0, 1.0, 1024.0]]).unwrap(), plain);
    }
}
