//! Neighbour sums and graph convolutions, against their definitions.

use graphsieve_graph::{Graph, generate};
use graphsieve_nn::candle::{Device, Tensor};
use graphsieve_nn::{
    Features, GcnLayer, Init, Parameters, Pass, Result, SparseMatrix, gradient_error, loss,
};

fn assert_close(left: &Tensor, right: &Tensor) -> Result<()> {
    let gap: f32 = (left - right)?.abs()?.max_all()?.to_scalar()?;
    assert!(gap < 1e-4, "{gap}");
    Ok(())
}

#[test]
fn normalising_follows_the_formula() -> Result<()> {
    let weighted = SparseMatrix::from_rows(3, [vec![(1, 3.0)], vec![(0, 3.0)], vec![]])?;
    let identity = Tensor::eye(3, graphsieve_nn::candle::DType::F32, &Device::Cpu)?;
    let found = weighted.normalized()?.multiply(&identity, &Pass::inference())?;
    assert_eq!(found.to_vec2::<f32>()?, [[0.25, 0.75, 0.0], [0.75, 0.25, 0.0], [0.0, 0.0, 1.0]]);
    Ok(())
}

#[test]
fn fused_and_plain_convolutions_agree_and_have_right_gradients() -> Result<()> {
    let lopsided = (0..12u32).map(|row| (0..row % 4).map(move |at| ((row + at * at) % 12, 0.7)));
    let matrices = [
        SparseMatrix::adjacency(&generate::grid(&[3, 4], false).unwrap()).normalized()?,
        SparseMatrix::adjacency(&Graph::from_edges(12, []).unwrap()),
        SparseMatrix::from_rows(12, lopsided)?,
    ];
    for (matrix, (inputs, outputs)) in matrices.iter().flat_map(|m| [(m, (3, 9)), (m, (20, 5))]) {
        let mut parameters = Parameters::seeded(1, &Device::Cpu);
        let input = parameters.add("input", (12, inputs), Init::Uniform(1.0))?;
        let layer = GcnLayer::new(&mut parameters, "gcn", inputs, outputs)?;
        let run = |pass: Pass| -> Result<_> { Ok((layer.forward(matrix, &input, &pass)? - 0.5)?) };
        assert_close(&run(Pass::inference())?, &run(Pass::inference().plain())?)?;
        let error =
            gradient_error(&parameters, 30, 0.01, || loss::squared(&run(Pass::training(0))?))?;
        assert!(error.1 < 0.01, "{error:?}");
    }
    Ok(())
}

#[test]
fn sparse_features_give_what_dense_ones_do() -> Result<()> {
    let values: Vec<f32> = (0..60).map(|at| if at % 7 == 0 { at as f32 } else { 0.0 }).collect();
    let sparse = Features::new(&values, 10, &Device::Cpu)?;
    assert!(matches!(sparse, Features::Sparse(_)));
    let dense = Tensor::from_vec(values, (6, 10), &Device::Cpu)?;
    let matrix = SparseMatrix::adjacency(&generate::grid(&[6], false).unwrap());
    let layer = GcnLayer::new(&mut Parameters::seeded(1, &Device::Cpu), "gcn", 10, 4)?;
    let pass = Pass::inference();
    assert_close(&layer.embed(&matrix, &sparse, &pass)?, &layer.forward(&matrix, &dense, &pass)?)
}

#[test]
fn wrong_shapes_and_weights_are_errors() -> Result<()> {
    assert!(SparseMatrix::from_rows(2, [[(2, 1.0)]]).is_err());
    assert!(SparseMatrix::from_rows(1, [[(0, -1.0)]])?.normalized().is_err());
    let wide = SparseMatrix::from_rows(2, [[(1, 1.0)]])?;
    assert!(wide.normalized().is_err());
    assert!(wide.multiply(&Tensor::new(&[[1.0f32]], &Device::Cpu)?, &Pass::inference()).is_err());
    Ok(())
}
