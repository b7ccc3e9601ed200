//! Everything that a run needs to go on after an epoch, and its file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::parameters::matching;
use crate::{Adam, Epoch, ModelError, ModelFile, Parameters, Result, Tensors};

const KIND: &str = "a training checkpoint";

/// A run between two epochs, apart from the parameters themselves.
pub(crate) struct RunState {
    /// Describes the task and the settings, so that no other run resumes from this one.
    pub(crate) identity: String,
    pub(crate) optimiser: Adam,
    pub(crate) epochs: Vec<Epoch>,
    /// The parameters after the epoch of least validation loss.
    pub(crate) best: Option<Tensors>,
}

#[derive(Serialize, Deserialize)]
struct Config {
    identity: String,
    steps: usize,
    epochs: Vec<Epoch>,
    has_best: bool,
}

impl RunState {
    pub(crate) fn save(&self, path: &Path, parameters: &Parameters) -> Result<()> {
        let present = parameters.snapshot()?;
        let Adam { means, squares, steps, .. } = &self.optimiser;
        let groups = [("present", &present), ("mean", means), ("square", squares)];
        let mut tensors = Tensors::new();
        for (group, members) in groups.into_iter().chain(self.best.iter().map(|b| ("best", b))) {
            tensors.extend(members.iter().map(|(name, t)| (format!("{group}/{name}"), t.clone())));
        }
        let config = Config {
            identity: self.identity.clone(),
            steps: *steps,
            epochs: self.epochs.clone(),
            has_best: self.best.is_some(),
        };
        ModelFile { config, tensors }.save(path, KIND)
    }

    /// Takes over the saved state, if the file exists.
    pub(crate) fn resume(&mut self, path: &Path, parameters: &Parameters) -> Result<()> {
        if !path.try_exists()? {
            return Ok(());
        }
        self.load(path, parameters).map_err(|error| ModelError::Checkpoint {
            path: path.into(),
            reason: error.to_string(),
        })
    }

    fn load(&mut self, path: &Path, parameters: &Parameters) -> Result<()> {
        let ModelFile::<Config> { config, tensors } = ModelFile::load(path, KIND)?;
        if config.identity != self.identity {
            return Err(ModelError::Invalid("it is from a run with other data or settings".into()));
        }
        let group = |group: &str| -> Result<Tensors> {
            let mut members = Tensors::new();
            for (name, variable) in parameters.iter() {
                let saved = matching(&tensors, &format!("{group}/{name}"), variable.shape())?;
                members.insert(name.to_owned(), saved.to_device(parameters.device())?);
            }
            Ok(members)
        };
        self.optimiser.means = group("mean")?;
        self.optimiser.squares = group("square")?;
        self.optimiser.steps = config.steps;
        self.best = config.has_best.then(|| group("best")).transpose()?;
        self.epochs = config.epochs;
        parameters.restore(&group("present")?)
    }
}
