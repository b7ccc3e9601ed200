//! Dense layers, dropout, losses and metrics, against finite differences and known values.

use graphsieve_nn::candle::{Device, Tensor};
use graphsieve_nn::metrics::{Regression, Separation, accuracy};
use graphsieve_nn::*;

const CPU: &Device = &Device::Cpu;

fn assert_near(found: impl Into<f64>, expected: f64) {
    let found = found.into();
    assert!((found - expected).abs() < 1e-4 * expected.abs().max(1.0), "{found}, not {expected}");
}

#[test]
fn every_loss_has_the_right_gradient_through_both_kinds_of_layer() -> Result<()> {
    let mut parameters = Parameters::seeded(4, CPU);
    let input = parameters.add("input", (2, 3, 5), Init::Uniform(1.0))?;
    let first = Linear::new(&mut parameters, "first", 5, 7)?;
    let second = Linear::new(&mut parameters, "second", 7, 3)?;
    let classes = Tensor::new(&[0u32, 2, 1, 1, 0, 2], CPU)?;
    let targets =
        Tensor::from_iter((0..18).map(|i| f32::from(i % 4 == 0)), CPU)?.reshape((6, 3))?;
    type Loss<'a> = &'a dyn Fn(&Tensor) -> Result<Tensor>;
    let losses: [Loss; 4] = [
        &loss::squared,
        &|output| loss::huber(output, 0.2),
        &|output| loss::binary_cross_entropy(output, &targets, 3.0),
        &|output| loss::cross_entropy(output, &classes),
    ];
    for loss in losses {
        let run = |mut pass: Pass| {
            let hidden = pass.relu(&first.forward(&input, &pass)?)?;
            let hidden = pass.dropout(&hidden, 0.2)?;
            loss(&second.forward(&hidden, &pass)?.reshape((6, 3))?)
        };
        let passes = [|| Pass::training(1), || Pass::training(1).plain()];
        for pass in passes {
            let (name, error) = gradient_error(&parameters, 99, 1e-3, || run(pass()))?;
            assert!(error < 0.01, "{name} is off by {error}");
        }
        let [fused, plain] = passes.map(|pass| run(pass()).unwrap().to_scalar::<f32>().unwrap());
        assert_near(fused, plain.into());
    }
    Ok(())
}

#[test]
fn the_gradient_check_notices_a_wrong_gradient() -> Result<()> {
    let mut parameters = Parameters::seeded(0, CPU);
    let x = parameters.add("x", 4, Init::Uniform(1.0))?;
    let (_, error) = gradient_error(&parameters, 4, 1e-3, || Ok((&x * x.detach())?.sum_all()?))?;
    assert!(error > 0.4);
    Ok(())
}

#[test]
fn derivatives_at_zero_follow_pytorch() -> Result<()> {
    let x = Parameters::seeded(0, CPU).add("x", 1, Init::Constant(0.0))?;
    let slope = |y: Tensor| y.sum_all()?.backward()?.get(&x).unwrap().sum_all()?.to_scalar::<f32>();
    assert_eq!(slope(Pass::training(0).relu(&x)?)?, 0.0);
    assert_eq!(slope(Pass::training(0).plain().relu(&x)?)?, 0.0);
    assert_near(slope(loss::binary_cross_entropy(&x, &x.ones_like()?, 1.0)?)?, -0.5);
    Ok(())
}

#[test]
fn losses_have_their_known_values_at_large_logits() -> Result<()> {
    let logits = Tensor::new(&[[200f32, -200.0], [200.0, 0.0]], CPU)?;
    let targets = Tensor::new(&[[1f32, 1.0], [0.0, 0.0]], CPU)?;
    let binary = loss::binary_cross_entropy(&logits, &targets, 2.0)?;
    assert_near(binary.to_scalar::<f32>()?, (400.0 + 200.0 + 2f64.ln()) / 4.0);
    let classes = Tensor::new(&[1u32, 0], CPU)?;
    assert_near(loss::cross_entropy(&logits, &classes)?.to_scalar::<f32>()?, 200.0);
    let residuals = Tensor::new(&[0.5f32, -3.0], CPU)?;
    assert_near(loss::huber(&residuals, 1.0)?.to_scalar::<f32>()?, (0.125 + 2.5) / 2.0);
    Ok(())
}

#[test]
fn dropout_keeps_the_mean_and_spares_inference() -> Result<()> {
    let ones = Tensor::new(vec![1f32; 20_000], CPU)?;
    let values: Vec<f32> = Pass::training(1).dropout(&ones, 0.3)?.to_vec1()?;
    assert!((accuracy(values.iter().map(|&x| (x, 0.0))) - 0.3).abs() < 0.02);
    assert!((metrics::mean(values.iter().map(|&x| x.into())) - 1.0).abs() < 0.02);
    assert_eq!(Pass::inference().dropout(&ones, 0.3)?.to_vec1::<f32>()?, vec![1.0; 20_000]);
    assert!(Pass::training(1).dropout(&ones, 1.0).is_err());
    Ok(())
}

#[test]
fn metrics_have_their_known_values() {
    let scores = Regression::of([(2.5, 3.0), (0.0, -0.5), (2.0, 2.0), (8.0, 7.0)]);
    assert_near(scores.mse, 0.375);
    assert_near(scores.mae, 0.5);
    assert_near(scores.r_squared, 0.948608);
    assert_near(scores.relative_error, (1.0 / 6.0 + 1.0 + 1.0 / 7.0) / 4.0);
    assert_near(scores.mean_interval.1, 3.125 + 1.96 * (35.1875f64 / 3.0 / 4.0).sqrt());

    let cases = [(0.1, false), (0.4, false), (0.4, true), (0.8, true), (0.6, false)];
    let scores = Separation::of(cases, 0.5);
    assert_near(scores.recall, 0.5);
    assert_near(scores.balanced_accuracy, (0.5 + 2.0 / 3.0) / 2.0);
    assert_near(scores.roc_auc, 4.5 / 6.0);
}

#[test]
fn a_layer_too_large_for_memory_is_an_error() {
    for side in [1 << 20, usize::MAX] {
        let layer = Linear::new(&mut Parameters::seeded(0, CPU), "huge", side, side);
        assert!(layer.err().unwrap().to_string().contains("would have over"));
    }
}
