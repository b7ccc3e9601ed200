//! Heat maps against a dense reference, Pillow's own output, and a PNG decoder.

use graphsieve_graph::{Graph, Node};
use graphsieve_image::ndarray::{Array1, Array2, arr2};
use graphsieve_image::{HeatMap, ImageError, degree_order, heat_map, write_png};
use proptest::prelude::*;

/// The matrix that pads or shrinks a vector of `n` values.
fn resampler(n: usize, size: usize) -> Array2<f64> {
    let scale = (n as f64 / size as f64).max(1.0);
    let mut weights = Array2::from_shape_fn((size, n), |(pixel, x)| {
        (1.0 - ((x as f64 + 0.5) / scale - (pixel as f64 + 0.5)).abs()).max(0.0)
    });
    for mut row in weights.rows_mut() {
        row /= row.sum().max(f64::MIN_POSITIVE);
    }
    weights
}

fn ordered_graphs() -> impl Strategy<Value = (Graph, Vec<Node>)> {
    (1..40u32).prop_flat_map(|n| {
        let edges = prop::collection::vec((0..n, 0..n), 0..200);
        let graph = edges.prop_map(move |edges| Graph::from_edges(n as usize, edges).unwrap());
        (graph, Just((0..n).collect::<Vec<_>>()).prop_shuffle())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matches_the_dense_recipe((graph, order) in ordered_graphs(), size in 1..30usize) {
        let n = graph.node_count();
        let dense = Array2::from_shape_fn((n, n), |(y, x)| f64::from(graph.has_edge(order[y], order[x])));
        let weights = resampler(n, size);
        let degrees = weights.dot(&dense.dot(&Array1::ones(n)));
        let image = weights.dot(&dense).dot(&weights.t()) + Array2::from_diag(&degrees);
        let largest = image.fold(1e-300, |largest: f64, &x| largest.max(x));
        let levels = HeatMap::new(&graph).size(size).order(&order).levels().unwrap();
        for (&level, &value) in levels.iter().zip(&image) {
            prop_assert!((f64::from(level) - 255.0 * value / largest).abs() < 0.501);
        }
    }
}

#[test]
fn shrinks_as_pillow_does() {
    // Image.fromarray(matrix).resize((3, 3), Image.BILINEAR), on 32-bit floats.
    let expected = arr2(&[
        [0.306122, 0.210084, 0.219388],
        [0.210084, 0.249135, 0.273109],
        [0.219388, 0.273109, 0.183673],
    ]);
    let graph = Graph::from_edges(7, [(0, 1), (0, 6), (1, 4), (2, 3), (3, 6), (4, 5)]).unwrap();
    let found = HeatMap::new(&graph).size(3).layers().unwrap().adjacency;
    assert!((found - expected).iter().all(|gap| gap.abs() < 1e-5));
}

#[test]
fn a_million_nodes_need_no_dense_matrix() {
    let path = Graph::from_edges(1_000_000, (1..1_000_000).map(|node| (node - 1, node))).unwrap();
    assert!(heat_map(&path).diag().iter().all(|&level| level == 255));
}

#[test]
fn bad_sizes_and_orders_are_errors() {
    let graph = Graph::from_edges(3, [(1, 2)]).unwrap();
    assert_eq!(degree_order(&graph), [1, 2, 0]);
    for size in [0, 1 << 20] {
        assert_eq!(HeatMap::new(&graph).size(size).levels(), Err(ImageError::Size(size)));
    }
    for order in [&[0, 1][..], &[0, 1, 1], &[0, 1, 3], &[0, 1, 2, 0]] {
        assert_eq!(HeatMap::new(&graph).order(order).levels(), Err(ImageError::Order(3)));
    }
}

#[test]
fn the_png_holds_the_levels_and_no_edges_are_black() {
    let edgeless = [Graph::default(), Graph::from_edges(99, []).unwrap()];
    assert!(edgeless.iter().all(|graph| heat_map(graph).iter().all(|&level| level == 0)));

    let levels = heat_map(&Graph::from_edges(5, [(0, 1), (1, 4)]).unwrap());
    let mut bytes = Vec::new();
    write_png(&levels, &mut bytes).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    assert_eq!(reader.info().palette.as_ref().unwrap()[..3], [0, 0, 0]);
    let mut pixels = vec![0; 64 * 64];
    reader.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, levels.as_slice().unwrap());
}
