use std::collections::BTreeMap;

use candle_core::{DType, Device, Shape, Tensor, Var};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{ModelError, Result};

/// The most trainable values in a model. They take 1 GiB, and several times that in training.
const MAX_VALUES: usize = 1 << 28;

/// Tensors by name.
pub type Tensors = BTreeMap<String, Tensor>;

/// How a new parameter is filled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Init {
    /// One value everywhere.
    Constant(f32),
    /// Uniformly between minus and plus this bound.
    Uniform(f32),
}

impl Init {
    /// Glorot's rule, the default of Keras and PyTorch Geometric.
    pub fn glorot(fan_in: usize, fan_out: usize) -> Self {
        Self::Uniform((6.0 / fan_in.saturating_add(fan_out) as f32).sqrt())
    }
}

enum Source {
    Seeded(Box<ChaCha8Rng>),
    Saved(Tensors),
}

/// A model's named weights. One constructor builds the model from a seed or from a file.
pub struct Parameters {
    variables: BTreeMap<String, Var>,
    source: Source,
    device: Device,
}

impl Parameters {
    /// Parameters that will be drawn from `seed`, the same on every device.
    pub fn seeded(seed: u64, device: &Device) -> Self {
        Self::new(Source::Seeded(Box::new(ChaCha8Rng::seed_from_u64(seed))), device)
    }

    /// Parameters that will be taken from `tensors`, such as a [`ModelFile`](crate::ModelFile)'s.
    pub fn saved(tensors: Tensors, device: &Device) -> Self {
        Self::new(Source::Saved(tensors), device)
    }

    fn new(source: Source, device: &Device) -> Self {
        Self { variables: BTreeMap::new(), source, device: device.clone() }
    }

    /// Adds a parameter. The tensor that comes back follows every later update.
    ///
    /// Fails if the name is taken, if the saved tensors lack it in this shape, or if the model
    /// would have more than 2²⁸ values.
    pub fn add(&mut self, name: &str, shape: impl Into<Shape>, init: Init) -> Result<Tensor> {
        if self.variables.contains_key(name) {
            return Err(ModelError::Invalid(format!("two parameters are named {name}")));
        }
        let shape = shape.into();
        let count = shape.dims().iter().fold(1, |count, &side| side.saturating_mul(count));
        if count > MAX_VALUES - self.value_count() {
            let problem = format!("with {name}, the model would have over {MAX_VALUES} weights");
            return Err(ModelError::Invalid(problem));
        }
        let variable = match &mut self.source {
            Source::Saved(tensors) => {
                Var::from_tensor(&matching(tensors, name, &shape)?.to_device(&self.device)?)?
            }
            Source::Seeded(random) => {
                let draw = |_| match init {
                    Init::Constant(value) => value,
                    Init::Uniform(bound) => bound * (2.0 * random.random::<f32>() - 1.0),
                };
                Var::from_vec((0..count).map(draw).collect(), shape, &self.device)?
            }
        };
        let tensor = variable.as_tensor().clone();
        self.variables.insert(name.to_owned(), variable);
        Ok(tensor)
    }

    /// Where the parameters live.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Every parameter, in the order of their names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Var)> {
        self.variables.iter().map(|(name, variable)| (name.as_str(), variable))
    }

    fn value_count(&self) -> usize {
        self.variables.values().map(|variable| variable.elem_count()).sum()
    }

    pub(crate) fn are_finite(&self) -> Result<bool> {
        for variable in self.variables.values() {
            if !variable.flatten_all()?.to_vec1::<f32>()?.iter().all(|value| value.is_finite()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A copy of the present values, which later updates leave alone.
    pub fn snapshot(&self) -> Result<Tensors> {
        self.iter().map(|(name, value)| Ok((name.to_owned(), value.detach().copy()?))).collect()
    }

    /// Sets every parameter from a [`snapshot`](Self::snapshot).
    pub fn restore(&self, snapshot: &Tensors) -> Result<()> {
        for (name, variable) in self.iter() {
            variable.set(&matching(snapshot, name, variable.shape())?.to_device(&self.device)?)?;
        }
        Ok(())
    }
}

/// The saved tensor of this name, if it has the expected shape.
pub(crate) fn matching<'a>(tensors: &'a Tensors, name: &str, shape: &Shape) -> Result<&'a Tensor> {
    tensors
        .get(name)
        .filter(|tensor| tensor.shape() == shape && tensor.dtype() == DType::F32)
        .ok_or_else(|| {
            ModelError::damaged(format!("it has no f32 tensor {name} of shape {shape:?}"))
        })
}
