//! The training loop, on a small network with dropout.

use std::cell::Cell;

use graphsieve_graph::CancelToken;
use graphsieve_nn::candle::{Device, Tensor};
use graphsieve_nn::*;

struct Parabola {
    parameters: Parameters,
    layers: [Linear; 2],
    /// Validation losses to report in turn.
    script: Vec<f64>,
    validations: Cell<usize>,
}

impl Parabola {
    fn new(seed: u64) -> Result<Self> {
        let mut parameters = Parameters::seeded(seed, &Device::Cpu);
        let hidden = Linear::new(&mut parameters, "hidden", 1, 32)?;
        let layers = [hidden, Linear::new(&mut parameters, "output", 32, 1)?];
        Ok(Self { parameters, layers, script: Vec::new(), validations: Cell::new(0) })
    }

    fn weights(&self) -> Result<Vec<u8>> {
        ModelFile { config: (), tensors: self.parameters.snapshot()? }.to_bytes("a test")
    }
}

impl Task for Parabola {
    fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    fn example_count(&self) -> usize {
        50
    }

    fn identity(&self) -> String {
        "parabola".into()
    }

    fn loss(&self, batch: &[usize], pass: &mut Pass) -> Result<Tensor> {
        let x = Tensor::from_iter(batch.iter().map(|&i| i as f32 / 25.0 - 1.0), &Device::Cpu)?;
        let x = x.unsqueeze(1)?;
        let hidden = pass.relu(&self.layers[0].forward(&x, pass)?)?;
        let hidden = pass.dropout(&hidden, 0.05)?;
        loss::squared(&(self.layers[1].forward(&hidden, pass)? - x.sqr()?)?)
    }

    fn validate(&self) -> Result<Option<Validation>> {
        let turn = self.validations.replace(self.validations.get() + 1);
        let real = self.loss(&[3, 20, 41], &mut Pass::inference())?.to_scalar::<f32>()?;
        let loss = self.script.get(turn).copied().unwrap_or(real.into());
        Ok(Some(Validation::new(loss, [("undefined", f64::NAN)])))
    }
}

fn trainer(epochs: usize) -> Trainer {
    Trainer::new(epochs).batch_size(8).schedule(Schedule::OneCycle(0.02))
}

#[test]
fn it_learns_and_the_seeds_decide_the_weights() -> Result<()> {
    let run = |init_seed, order_seed| {
        let task = Parabola::new(init_seed)?;
        let history = trainer(40).seed(order_seed).fit(&task, |_| {})?;
        assert!(history.epochs[39].training_loss < 0.01);
        task.weights()
    };
    assert_eq!(run(1, 1)?, run(1, 1)?);
    assert_ne!(run(1, 1)?, run(2, 1)?);
    assert_ne!(run(1, 1)?, run(1, 2)?);
    Ok(())
}

#[test]
fn early_stopping_keeps_the_best_epoch() -> Result<()> {
    let task = Parabola { script: vec![5.0, 3.0, 4.0, 3.0, 6.0, 0.0], ..Parabola::new(1)? };
    let mut weights = Vec::new();
    let history = trainer(9).patience(3).fit(&task, |_| weights.push(task.weights().unwrap()))?;
    assert_eq!((history.stop, history.epochs.len(), history.kept_epoch), (Stop::NoGain, 5, 2));
    assert_eq!(task.weights()?, weights[1]);
    assert_ne!(weights[1], weights[4]);
    Ok(())
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run.checkpoint");
    let unbroken = Parabola::new(1)?;
    trainer(8).fit(&unbroken, |_| {})?;

    let token = CancelToken::new();
    let first = trainer(8).checkpoint(&path).cancel(token.clone());
    let history = first.fit(&Parabola::new(1)?, |epoch| {
        if epoch.number == 3 {
            token.cancel();
        }
    })?;
    assert_eq!((history.stop, history.epochs.len()), (Stop::Cancelled, 3));

    let (resumed, mut seen) = (Parabola::new(1)?, Vec::new());
    let history = trainer(8).checkpoint(&path).fit(&resumed, |epoch| seen.push(epoch.number))?;
    assert_eq!((seen, history.epochs.len()), (vec![4, 5, 6, 7, 8], 8));
    assert_eq!(resumed.weights()?, unbroken.weights()?);

    let before = std::fs::read(&path)?;
    let other = trainer(8).seed(9).checkpoint(&path).fit(&Parabola::new(1)?, |_| {});
    assert!(other.unwrap_err().to_string().contains("other data or settings"));
    assert_eq!(std::fs::read(&path)?, before);
    Ok(())
}

#[test]
fn bad_runs_are_errors() -> Result<()> {
    let wild = trainer(5).schedule(Schedule::Constant(1e30)).fit(&Parabola::new(1)?, |_| {});
    assert!(matches!(wild, Err(ModelError::Diverged { epoch: 1 })));
    for (bad, setting) in [
        (trainer(0), "epochs"),
        (trainer(1).batch_size(0), "batch_size"),
        (trainer(1).patience(0), "patience"),
        (trainer(1).schedule(Schedule::Constant(-0.1)), "learning_rate"),
        (trainer(1).schedule(Schedule::OneCycle(f64::INFINITY)), "learning_rate"),
        (trainer(1).weight_decay(WeightDecay::L2(f64::NAN)), "weight_decay"),
    ] {
        let error = bad.fit(&Parabola::new(1)?, |_| {}).unwrap_err();
        assert!(matches!(error, ModelError::Parameter { name, .. } if name == setting), "{error}");
    }
    // Only the last update overflows, and no loss shows it.
    let blind = Parabola { script: vec![1.0], ..Parabola::new(1)? };
    let late = Trainer::new(1).schedule(Schedule::Constant(1e300)).fit(&blind, |_| {});
    assert!(matches!(late, Err(ModelError::Diverged { epoch: 1 })));
    let mut task = Parabola::new(1)?;
    task.parameters.add("unused", 1, Init::Constant(0.0))?;
    assert!(trainer(1).fit(&task, |_| {}).unwrap_err().to_string().contains("unused"));
    Ok(())
}

#[test]
fn adam_matches_pytorch() -> Result<()> {
    // torch.optim.Adam and AdamW: three steps at 0.1 on (x − 0.2)², from x = 1 and x = −0.01.
    let cases = [
        (WeightDecay::None, [0.702220, 0.260637]),
        (WeightDecay::L2(0.5), [0.702059, 0.242662]),
        (WeightDecay::Decoupled(0.5), [0.576284, 0.248510]),
    ];
    for (decay, expected) in cases {
        for plain in [false, true] {
            let mut parameters = Parameters::seeded(0, &Device::Cpu);
            let x = parameters.add("x", 2, Init::Constant(0.0))?;
            parameters
                .restore(&[("x".into(), Tensor::new(&[1f32, -0.01], &Device::Cpu)?)].into())?;
            let adam = Adam::new(&parameters, decay)?;
            let mut adam = if plain { adam.plain() } else { adam };
            for _ in 0..3 {
                adam.step(&parameters, &(&x - 0.2)?.sqr()?.sum_all()?.backward()?, 0.1)?;
            }
            for (found, expected) in x.to_vec1::<f32>()?.iter().zip(expected) {
                assert!((found - expected).abs() < 1e-5, "{decay:?}: {found}, not {expected}");
            }
        }
    }
    Ok(())
}
