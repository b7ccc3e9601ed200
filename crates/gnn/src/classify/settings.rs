//! The models, and their sizes and training settings.

use std::fmt;
use std::str::FromStr;

use graphsieve_graph::CancelToken;
use graphsieve_nn::candle::Device;
use graphsieve_nn::check::{require_dropout, require_within};
use graphsieve_nn::{ModelError, Result, Schedule, Trainer, WeightDecay};

/// A kind of node classifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Model {
    /// A perceptron that ignores the graph: the floor for the others.
    Mlp,
    /// A graph convolutional network that uses the edges' weights.
    Gcn,
    /// GraphGPS: graph convolutions, and attention between all pairs of nodes.
    Gps,
    /// NAGphormer: a transformer over a node's features and their sums at each hop.
    Nag,
    /// VCR-Graphormer: a transformer over hops, and the nodes of highest personalised PageRank once
    /// clusters or classes have supernodes.
    Vcr,
    /// CR-Graphormer: a transformer over hops and the heaviest neighbours.
    Cr,
}

impl Model {
    /// Every model.
    pub const ALL: [Self; 6] = [Self::Mlp, Self::Gcn, Self::Gps, Self::Nag, Self::Vcr, Self::Cr];

    /// Its short name, which [`str::parse`] accepts.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mlp => "mlp",
            Self::Gcn => "gcn",
            Self::Gps => "gps",
            Self::Nag => "nag",
            Self::Vcr => "vcr",
            Self::Cr => "cr",
        }
    }

    /// Its default settings.
    pub fn settings(self) -> Settings {
        let plain = Settings {
            model: self,
            width: 64,
            layers: 2,
            heads: 4,
            hops: 1,
            batch_size: 256,
            dropout: 0.5,
            learning_rate: 0.01,
            weight_decay: 1e-3,
            epochs: 500,
            patience: 50,
            seed: 0,
            device: Device::Cpu,
            cancel: CancelToken::new(),
        };
        let attentive = Settings { width: 32, epochs: 200, patience: 20, ..plain.clone() };
        let tokens = Settings { layers: 1, learning_rate: 0.005, ..attentive.clone() };
        match self {
            Self::Mlp | Self::Gcn => plain,
            Self::Gps => Settings { heads: 2, ..attentive },
            Self::Nag => Settings { width: 64, ..tokens },
            Self::Vcr | Self::Cr => tokens,
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Model {
    type Err = ModelError;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let known = Self::ALL.map(Self::name).join(", ");
                ModelError::Parameter { name: "model", problem: format!("the models are {known}") }
            },
        )
    }
}

/// A model's size and how it is trained. Start from [`Model::settings`].
#[derive(Debug, Clone)]
pub struct Settings {
    /// The kind of network.
    pub model: Model,
    /// The width of the hidden layers, up to 4,096.
    pub width: usize,
    /// The number of layers, up to 64.
    pub layers: usize,
    /// The number of attention heads, which must divide the width.
    pub heads: usize,
    /// How many hop tokens a token model gives each node, up to 16.
    pub hops: usize,
    /// How many nodes make one update of a token model. It is adjusted to give an epoch at least 4
    /// updates, and a pass over all nodes at most 32. Other models take all nodes at once.
    pub batch_size: usize,
    /// The share of hidden values that training drops.
    pub dropout: f32,
    /// Adam's learning rate.
    pub learning_rate: f64,
    /// The multiple of each weight that is added to its gradient.
    pub weight_decay: f64,
    /// The most passes over the training nodes.
    pub epochs: usize,
    /// Training stops after this many epochs without gain on the validation nodes.
    pub patience: usize,
    /// Seeds the first weights and every other random choice.
    pub seed: u64,
    /// Where the network runs.
    pub device: Device,
    /// Ends training early, with the best weights so far.
    pub cancel: CancelToken,
}

impl Settings {
    /// Whether the settings are usable, which can be asked before there are any data.
    pub fn check(&self) -> Result<()> {
        require_within("width", self.width, 1..=4096)?;
        require_within("layers", self.layers, 1..=64)?;
        require_within("heads", self.heads, 1..=4096)?;
        require_within("hops", self.hops, 1..=16)?;
        require_dropout(self.dropout)?;
        self.trainer().check()
    }

    pub(super) fn trainer(&self) -> Trainer {
        Trainer::new(self.epochs)
            .batch_size(self.batch_size)
            .schedule(Schedule::Constant(self.learning_rate))
            .weight_decay(WeightDecay::L2(self.weight_decay))
            .patience(self.patience)
            .seed(self.seed)
            .cancel(self.cancel.clone())
    }
}
