use std::sync::Arc;

use candle_core::{Device, Tensor};
use graphsieve_graph::{Graph, generate};

use super::{GatLayer, GatShape, append_row, max_over_nodes};
use crate::cpu::every_arch;
use crate::{Init, Parameters, Pass, Result, gradient_error};

/// A layer, and an input that has a gradient too.
fn layer(shape: GatShape, nodes: usize, spread: f32) -> Result<(Parameters, GatLayer, Tensor)> {
    let mut parameters = Parameters::seeded(3, &Device::Cpu);
    let layer = GatLayer::new(&mut parameters, "gat", shape)?;
    let input = parameters.add("input", (nodes, shape.inputs), Init::Uniform(spread))?;
    Ok((parameters, layer, input))
}

/// A scalar that depends on every output, through the pooling as well.
fn pooled_loss(output: &Tensor, pass: &Pass) -> Result<Tensor> {
    let joined = append_row(output, &max_over_nodes(output, pass)?, pass)?;
    let factors = (0..joined.elem_count()).map(|at| (at as f32 * 0.7).sin());
    Ok((joined.flatten_all()? * Tensor::from_iter(factors, &Device::Cpu)?)?.sum_all()?)
}

fn relative_gap(fused: &Tensor, plain: &Tensor) -> Result<f32> {
    let size = |values: &Tensor| values.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>();
    Ok(size(&(fused - plain)?)? / size(plain)?)
}

#[test]
fn fused_matches_plain_on_every_instruction_set() -> Result<()> {
    // More than one block of nodes, some of them isolated.
    let graph = Arc::new(generate::gnm(600, 1100, 1).unwrap());
    let sizes = [(1, 1), (1, 130), (4, 4), (5, 10), (3, 11), (15, 4), (19, 7), (2, 16)];
    for (index, (heads, units)) in sizes.into_iter().enumerate() {
        let shape = GatShape { inputs: 5, heads, units, skip: index % 2 == 1, elu: index % 3 > 0 };
        let (parameters, mut layer, input) = layer(shape, 600, 2.0)?;
        let plain_pass = Pass::training(0).plain();
        let plain = layer.forward(&graph, &input, &plain_pass)?;
        let plain_slopes = pooled_loss(&plain, &plain_pass)?.backward()?;
        for arch in every_arch() {
            layer.arch = arch;
            let fused = layer.forward(&graph, &input, &Pass::training(0))?;
            assert!(relative_gap(&fused, &plain)? < 1e-5, "{shape:?}, {arch:?}");
            let slopes = pooled_loss(&fused, &Pass::training(0))?.backward()?;
            for (name, variable) in parameters.iter() {
                let [fused, plain] = [&slopes, &plain_slopes].map(|all| all.get(variable).unwrap());
                let gap = relative_gap(fused, plain)?;
                assert!(gap < 1e-3, "{name} is off by {gap}: {shape:?}, {arch:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn gradients_match_finite_differences() -> Result<()> {
    let graph = Arc::new(generate::gnm(12, 20, 2).unwrap());
    let shape = GatShape { inputs: 3, heads: 3, units: 2, skip: true, elu: true };
    let (parameters, layer, input) = layer(shape, 12, 2.0)?;
    for pass in [Pass::training(0), Pass::training(0).plain()] {
        let loss = || pooled_loss(&layer.forward(&graph, &input, &pass)?, &pass);
        let (name, error) = gradient_error(&parameters, 36, 2e-3, loss)?;
        assert!(error < 0.02, "{name} is off by {error}");
    }
    Ok(())
}

#[test]
fn huge_scores_do_not_overflow() -> Result<()> {
    let star = Arc::new(Graph::from_edges(300, (1..300).map(|leaf| (0, leaf))).unwrap());
    let shape = GatShape { inputs: 4, heads: 2, units: 3, skip: false, elu: false };
    let (_, layer, input) = layer(shape, 300, 1e4)?;
    let [fused, plain] = [Pass::inference(), Pass::inference().plain()]
        .map(|pass| layer.forward(&star, &input, &pass));
    assert!(relative_gap(&fused?, &plain?)? < 1e-3);
    Ok(())
}

#[test]
fn wrong_shapes_are_errors_and_no_nodes_are_not() -> Result<()> {
    let shape = GatShape { inputs: 4, heads: 2, units: 3, skip: true, elu: true };
    assert!(layer(GatShape { heads: 0, ..shape }, 1, 1.0).is_err());
    let ((_, layer, input), nothing) = (layer(shape, 1, 1.0)?, Arc::default());
    assert!(layer.forward(&nothing, &input, &Pass::inference()).is_err());
    let output = layer.forward(&nothing, &input.narrow(0, 0, 0)?, &Pass::inference())?;
    assert_eq!(output.dims(), [0, 6]);
    assert!(max_over_nodes(&output, &Pass::inference()).is_err());
    Ok(())
}
