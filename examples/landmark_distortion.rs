//! How landmark bounds tighten with the dimension on inhomogeneous random graphs, and how the
//! typical distance in those graphs follows log n / log λ.
//!
//! `cargo run --release --example landmark_distortion -- [FOLDER]`

mod support;

use std::path::{Path, PathBuf};

use graphsieve::landmark::{IndexBuilder, Selection, dimension, sample_distances};
use graphsieve::{Graph, generate};
use support::Result;
use support::plot::{Axis, Mark, Plot};

const EPSILON: f64 = 0.25;

/// A small, well-connected core and a large periphery, scaled to the Perron eigenvalue `lambda`.
fn core_and_periphery(nodes: usize, lambda: f64) -> Result<Graph> {
    let (sizes, shape) = ([nodes / 5, nodes / 5 * 4], [[3.0, 4.0], [1.0, 1.5]]);
    let scale = lambda / generate::perron_eigenvalue(&sizes, &shape)?;
    Ok(generate::inhomogeneous(&sizes, &shape.map(|row| row.map(|mean| mean * scale)), 1)?)
}

fn distortion_against_dimension(folder: &Path) -> Result<()> {
    let (nodes, lambda) = (20_000, 5.0);
    let graph = core_and_periphery(nodes, lambda)?;
    let known = sample_distances(&graph, 5000, 1)?;
    println!("n = {nodes}, λ = {lambda}. For a lower bound within {EPSILON}, theory asks for");
    println!("  {:.0} coordinates on any graph", dimension::worst_case_lower(nodes, EPSILON)?);
    println!("  {:.0} on this kind\n", dimension::random_graph_lower(nodes, EPSILON, lambda)?);
    println!("{:<10}{:>10}{:>24}{:>24}", "", "", "mean relative error", "share within 1 ± ε");
    println!(
        "{:<10}{:>10}{:>12}{:>12}{:>12}{:>12}",
        "landmarks", "dimension", "lower", "upper", "lower", "upper"
    );

    let title = format!("Distortion on a two-type random graph, n = {nodes}, λ = {lambda}");
    let mut plot = Plot::new(&title, Axis::log("dimension"), Axis::linear("mean bound / distance"));
    for name in ["sets", "uniform", "default"] {
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for repeats in [1, 2, 4, 8, 16, 32, 64] {
            let builder = IndexBuilder::new(&graph);
            let builder = match name {
                "sets" => builder.sets(repeats),
                "uniform" => builder.selection(Selection::Uniform).dimension(15 * repeats),
                _ => builder.dimension(15 * repeats),
            };
            let index = builder.build()?;
            let (report, size) = (index.distortion(&known, EPSILON)?, index.dimension());
            let errors = [report.lower, report.upper].map(|bound| bound.mean_relative_error);
            println!(
                "{name:<10}{size:>10}{:>12.3}{:>12.3}{:>12.3}{:>12.3}",
                errors[0], errors[1], report.lower.within_epsilon, report.upper.within_epsilon
            );
            lower.push((size as f64, 1.0 - errors[0]));
            upper.push((size as f64, 1.0 + errors[1]));
        }
        plot.add(&format!("upper, {name}"), Mark::Line, upper);
        plot.add(&format!("lower, {name}"), Mark::Line, lower);
    }
    plot.add("exact", Mark::Reference, [(15.0, 1.0), (960.0, 1.0)]);
    plot.save(&folder.join("landmark-distortion.svg"))
}

fn typical_distances(folder: &Path) -> Result<()> {
    let (x, y) = (Axis::linear("log n / log λ"), Axis::linear("mean distance"));
    let mut plot = Plot::new("Typical distance, for n from 1,000 to 256,000", x, y);
    println!("\n{:>4}{:>10}{:>16}{:>16}", "λ", "n", "log n / log λ", "mean distance");
    for lambda in [3.0, 4.0, 6.0, 10.0] {
        let mut points = Vec::new();
        for nodes in [1000, 4000, 16_000, 64_000, 256_000] {
            let known = sample_distances(&core_and_periphery(nodes, lambda)?, 2000, 1)?;
            let mean =
                known.iter().map(|k| f64::from(k.distance)).sum::<f64>() / known.len() as f64;
            let predicted = dimension::typical_distance(nodes, lambda)?;
            println!("{lambda:>4}{nodes:>10}{predicted:>16.2}{mean:>16.2}");
            points.push((predicted, mean));
        }
        plot.add(&format!("λ = {lambda}"), Mark::Line, points);
    }
    plot.add("equal", Mark::Reference, [(3.0, 3.0), (11.5, 11.5)]);
    plot.save(&folder.join("typical-distance.svg"))
}

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).map_or("target/plots".into(), PathBuf::from);
    distortion_against_dimension(&folder)?;
    typical_distances(&folder)
}
