use std::path::Path;

use graphsieve_graph::features::UnknownFeature;
use graphsieve_graph::{Budget, Graph, Node};
use graphsieve_nn::candle::Device;
use graphsieve_nn::{ModelError, ModelFile, Parameters, Result};
use serde::{Deserialize, Serialize};

use crate::network::Network;
use crate::{Design, Encoding, PrunedSearch, Scores};

const KIND: &str = "a clique-pruning model";
const SHIPPED: &[u8] = include_bytes!("../model/pruning.safetensors");

/// Every largest clique, sorted and proven, by pruning with the shipped model and finishing exactly.
///
/// It costs [`Model::scores`] and an exact search, which can take exponential time, and it stores
/// every clique. [`PrunedSearch`] has limits, and can stream or count them.
///
/// ```
/// let graph = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// assert_eq!(graphsieve_gat::certified_maximum_cliques(&graph)?, [[0, 1, 2]]);
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
pub fn certified_maximum_cliques(graph: &Graph) -> Result<Vec<Vec<Node>>> {
    let scores = Model::shipped(&Device::Cpu)?.scores(graph)?;
    Ok(PrunedSearch::new(graph, &scores)?.certified().search.all_maximum().0)
}

#[derive(Serialize, Deserialize)]
struct Config {
    features: Vec<String>,
    screen: bool,
    architecture: Sizes,
}

/// A [`Design`] as its file has it.
#[derive(Serialize, Deserialize)]
struct Sizes {
    layers: usize,
    heads: usize,
    /// The width of one head.
    units: usize,
    dense: Vec<usize>,
}

/// A network that scores nodes, with the features that it reads.
pub struct Model {
    encoding: Encoding,
    pub(crate) network: Network,
}

impl Model {
    /// The model inside this crate.
    pub fn shipped(device: &Device) -> Result<Self> {
        Self::from_file(ModelFile::from_bytes(SHIPPED, KIND)?, device)
    }

    /// Reads a saved model, or says that the file is damaged, newer or of another kind.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        Self::from_file(ModelFile::load(path, KIND)?, device)
    }

    /// A model with random weights.
    pub fn untrained(
        encoding: Encoding,
        design: Design,
        seed: u64,
        device: &Device,
    ) -> Result<Self> {
        Self::new(encoding, design, Parameters::seeded(seed, device))
    }

    fn new(encoding: Encoding, design: Design, weights: Parameters) -> Result<Self> {
        encoding.check()?;
        Ok(Self { network: Network::new(encoding.features.len(), design, weights)?, encoding })
    }

    fn from_file(file: ModelFile<Config>, device: &Device) -> Result<Self> {
        let Config { features, screen, architecture } = file.config;
        let Sizes { layers, heads, units, dense } = architecture;
        let design =
            Design { layers, heads, width: heads.saturating_mul(units), dense_widths: dense };
        let unknown = |error: UnknownFeature| {
            ModelError::Invalid(format!("the model needs a newer graphsieve: {error}"))
        };
        let features = features.iter().map(|name| name.parse().map_err(unknown));
        let encoding = Encoding { features: features.collect::<Result<_>>()?, screen };
        Self::new(encoding, design, Parameters::saved(file.tensors, device))
    }

    /// Writes the model atomically, as a safetensors file that names its features and sizes.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let Design { layers, heads, width, dense_widths } = self.design().clone();
        let config = Config {
            features: self.encoding.features.iter().map(ToString::to_string).collect(),
            screen: self.encoding.screen,
            architecture: Sizes { layers, heads, units: width / heads, dense: dense_widths },
        };
        ModelFile { config, tensors: self.network.parameters.snapshot()? }.save(path, KIND)
    }

    /// What it sees of a graph.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// Its sizes.
    pub fn design(&self) -> &Design {
        &self.network.design
    }

    /// Scores every node. Nothing is proven, except that a node with the score 0 lies in no
    /// maximum clique.
    ///
    /// With degeneracy d it takes O(n + m · d) time and O(n + m) space, in the current rayon pool.
    pub fn scores(&self, graph: &Graph) -> Result<Scores> {
        let scores = self.scores_within(graph, &Budget::unlimited())?;
        Ok(scores.expect("an unlimited budget never runs out"))
    }

    /// Like [`Model::scores`], but gives `None` once the budget has run out.
    pub fn scores_within(&self, graph: &Graph, budget: &Budget) -> Result<Option<Scores>> {
        let Some(mut input) = self.encoding.encode(graph, budget) else { return Ok(None) };
        let Some(logits) = self.network.infer(&mut input, budget)? else { return Ok(None) };
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err(ModelError::NotFinite);
        }
        let mut scores = vec![0.0; graph.node_count()];
        for (&node, logit) in input.ids.iter().zip(logits) {
            scores[node as usize] = (1.0 / (1.0 + (-logit).exp())).max(f32::MIN_POSITIVE);
        }
        Scores::new(scores).map(Some)
    }
}
