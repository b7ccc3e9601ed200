//! What the training loop sees. It is handed the classes of the training and validation nodes, and
//! has no way to reach any other.

use graphsieve_graph::Node;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::{Parameters, Pass, Result, Task, Validation, loss, metrics};

use super::Network;

/// Some nodes and their classes.
pub(super) struct Labelled<'a> {
    pub(super) nodes: &'a [Node],
    pub(super) classes: Vec<u32>,
}

impl<'a> Labelled<'a> {
    pub(super) fn new(nodes: &'a [Node], all_classes: &[u32]) -> Self {
        Self { nodes, classes: nodes.iter().map(|&node| all_classes[node as usize]).collect() }
    }
}

pub(super) struct NodeTask<'a> {
    pub(super) parameters: Parameters,
    pub(super) network: Box<dyn Network + 'a>,
    pub(super) batch_size: usize,
    pub(super) train: Labelled<'a>,
    pub(super) validation: Labelled<'a>,
}

impl NodeTask<'_> {
    /// The class scores of `nodes`, of which there is at least one.
    pub(super) fn infer(&self, nodes: &[Node]) -> Result<Tensor> {
        let infer = |batch| self.network.logits(batch, &mut Pass::inference());
        let batches: Vec<_> = nodes.chunks(self.batch_size).map(infer).collect::<Result<_>>()?;
        Ok(Tensor::cat(&batches, 0)?)
    }
}

impl Task for NodeTask<'_> {
    fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    fn example_count(&self) -> usize {
        self.train.nodes.len()
    }

    fn identity(&self) -> String {
        "node classifier".into()
    }

    fn loss(&self, batch: &[usize], pass: &mut Pass) -> Result<Tensor> {
        let nodes: Vec<Node> = batch.iter().map(|&at| self.train.nodes[at]).collect();
        let classes = batch.iter().map(|&at| self.train.classes[at]);
        let classes = Tensor::from_iter(classes, self.parameters.device())?;
        loss::cross_entropy(&self.network.logits(&nodes, pass)?, &classes)
    }

    fn validate(&self) -> Result<Option<Validation>> {
        let Labelled { nodes, classes } = &self.validation;
        if nodes.is_empty() {
            return Ok(None);
        }
        let logits = self.infer(nodes)?;
        let loss = loss::cross_entropy(&logits, &Tensor::new(&classes[..], logits.device())?)?;
        let loss = f64::from(loss.to_scalar::<f32>()?);
        let accuracy = metrics::accuracy(logits.argmax(1)?.to_vec1::<u32>()?.iter().zip(classes));
        // The loss turns upwards as a network grows confident, well before its accuracy peaks. So
        // epochs are ranked by their mistakes, and the loss, squeezed under 1, only breaks ties.
        let rank = 1.0 - accuracy + loss / (1.0 + loss) / nodes.len() as f64;
        Ok(Some(Validation::new(rank, [("accuracy", accuracy), ("cross_entropy", loss)])))
    }
}
