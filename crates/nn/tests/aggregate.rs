//! The GraphSAGE and GIN layers.

use graphsieve_graph::generate;
use graphsieve_nn::candle::{Device, Tensor};
use graphsieve_nn::{
    GinLayer, Init, Parameters, Pass, Result, SageLayer, SparseMatrix, gradient_error, loss,
};

#[test]
fn a_path_gives_the_defining_sums() -> Result<()> {
    let cell = |value: f32| Tensor::new(&[[value]], &Device::Cpu).unwrap();
    let bias = |value: f32| cell(value).squeeze(0).unwrap();
    let saved = [
        ("sage.weight", cell(2.0)),
        ("sage.root", cell(-1.0)),
        ("sage.bias", bias(0.5)),
        ("gin.0.weight", cell(1.0)),
        ("gin.0.bias", bias(-20.0)),
        ("gin.1.weight", cell(2.0)),
        ("gin.1.bias", bias(1.0)),
    ];
    let mut parameters = Parameters::saved(saved.map(|(n, t)| (n.into(), t)).into(), &Device::Cpu);
    let matrix = SparseMatrix::adjacency(&generate::grid(&[3], false).unwrap());
    let (input, pass) =
        (Tensor::new(&[[1.0f32], [10.0], [100.0]], &Device::Cpu)?, Pass::inference());
    let sage = SageLayer::new(&mut parameters, "sage", 1, 1)?.forward(&matrix, &input, &pass)?;
    assert_eq!(sage.to_vec2::<f32>()?, [[19.5], [192.5], [-79.5]]);
    let gin = GinLayer::new(&mut parameters, "gin", 1, 1)?.forward(&matrix, &input, &pass)?;
    assert_eq!(gin.to_vec2::<f32>()?, [[1.0], [183.0], [181.0]]);
    Ok(())
}

#[test]
fn gradients_match_finite_differences() -> Result<()> {
    let matrix = SparseMatrix::adjacency(&generate::gnm(9, 12, 1).unwrap());
    let mut parameters = Parameters::seeded(1, &Device::Cpu);
    let input = parameters.add("input", (9, 3), Init::Uniform(1.0))?;
    let sage = SageLayer::new(&mut parameters, "sage", 3, 5)?;
    let gin = GinLayer::new(&mut parameters, "gin", 5, 4)?;
    for pass in [Pass::training(0), Pass::training(0).plain()] {
        let output = || gin.forward(&matrix, &sage.forward(&matrix, &input, &pass)?, &pass);
        let (name, error) = gradient_error(&parameters, 30, 1e-3, || loss::squared(&output()?))?;
        assert!(error < 0.02, "{name} is off by {error}");
    }
    Ok(())
}
