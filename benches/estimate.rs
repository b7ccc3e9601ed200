//! Benchmarks of the layers, data sets, training and the stability estimator.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use graphsieve::Graph;
use graphsieve::cnn::{DatasetBuilder, Design, Estimator, RandomGraphs, Training};
use graphsieve::nn::candle::{Device, Tensor};
use graphsieve::nn::metrics::{Regression, Separation};
use graphsieve::nn::{Adam, ConvShape, ConvStack, Init, Parameters, Pass, WeightDecay, loss};

const CPU: &Device = &Device::Cpu;

fn noise(shape: &[usize]) -> Tensor {
    Parameters::seeded(0, CPU).add("noise", shape, Init::Uniform(1.0)).unwrap().detach()
}

fn layers(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("nn");
    let build = || {
        let mut parameters = Parameters::seeded(0, CPU);
        let shape = ConvShape { height: 64, width: 64, channels: 1 };
        let stack = ConvStack::new(&mut parameters, "conv", shape, &[32, 64, 64], true).unwrap();
        (parameters, stack)
    };
    group.bench_function("initialise", |b| b.iter(build));
    let ((parameters, stack), images) = (build(), noise(&[64, 64, 64, 1]));
    let gradients =
        |pass| loss::squared(&stack.forward(&images, &pass).unwrap()).unwrap().backward();
    group.bench_function("conv/forward/64", |b| {
        b.iter(|| stack.forward(&images, &Pass::inference()))
    });
    group.bench_function("conv/backward/64", |b| b.iter(|| gradients(Pass::training(0))));
    let slopes = gradients(Pass::training(0)).unwrap();
    let mut adam = Adam::new(&parameters, WeightDecay::None).unwrap();
    group.bench_function("adam", |b| b.iter(|| adam.step(&parameters, &slopes, 1e-6)));
    let mut pass = Pass::training(0);
    group.bench_function("dropout/262144", |b| b.iter(|| pass.dropout(&images, 0.3)));
    let scores: Vec<f32> = noise(&[100_000]).to_vec1().unwrap();
    group.bench_function("metrics/regression/100000", |b| {
        b.iter(|| Regression::of(scores.iter().map(|&x| (x.into(), x.round().into()))))
    });
    group.bench_function("metrics/separation/100000", |b| {
        b.iter(|| Separation::of(scores.iter().map(|&x| (x, x.to_bits() % 2 == 0)), 0.0))
    });
}

fn training(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("cnn");
    group.sample_size(10);
    let small = RandomGraphs::uniform(10..=64, 0).unwrap();
    let mixed = RandomGraphs::mixed(1..=256, 0).unwrap();
    for (name, design, graphs) in
        [("published", Design::published(), small), ("shipped", Design::default(), mixed)]
    {
        let builder = DatasetBuilder::new(design);
        group.bench_function(format!("dataset/{name}/200"), |b| {
            b.iter(|| builder.generate(&graphs, 200))
        });
        let data = builder.generate(&graphs, 500).unwrap();
        group.bench_function(format!("epoch/{name}/500"), |b| {
            b.iter(|| Training::new(&data).epochs(1).run(|_| {}).unwrap())
        });
    }
}

fn estimates(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("estimate");
    let model = Estimator::shipped(CPU).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.safetensors");
    model.save(&path).unwrap();
    group.bench_function("save", |b| b.iter(|| model.save(&path)));
    group.bench_function("load", |b| b.iter(|| Estimator::load(&path, CPU)));
    for n in [16, 64, 256] {
        let sequence = RandomGraphs::uniform(n..=n, 0).unwrap();
        let graphs: Vec<Graph> = (0..64).map(|index| sequence.graph(index).unwrap()).collect();
        let mut turns = graphs.iter().cycle();
        group.bench_function(format!("one/{n}"), |b| {
            b.iter(|| model.estimate(black_box(turns.next().unwrap())))
        });
        group
            .bench_function(format!("batch-of-64/{n}"), |b| b.iter(|| model.estimate_all(&graphs)));
    }
}

criterion_group!(benches, layers, training, estimates);
criterion_main!(benches);
