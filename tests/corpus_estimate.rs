//! Estimates of real and benchmark graphs, which are unlike those that the model learned from.

#![cfg(feature = "learn")]

mod common;

use common::{ALPHA, NODES, data, table};
use graphsieve::{estimate_stability, io};

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn the_bounds_hold_and_the_estimate_is_near() {
    let (mut count, mut covered, mut errors) = (0.0, 0, [0.0; 3]);
    for (name, cells) in table("answers.tsv") {
        let (Some(..=256), Some(truth)) = (cells[NODES], cells[ALPHA]) else { continue };
        let guess = estimate_stability(&io::read(data().join(&name)).unwrap().graph).unwrap();
        println!("{name}: {truth}, {guess:?}");
        assert!((guess.lower_bound..=guess.upper_bound).contains(&truth), "{name}");
        let readings = [guess.lower_bound as f64, guess.raw_estimate, guess.estimate as f64];
        for (sum, reading) in errors.iter_mut().zip(readings) {
            *sum += (reading - truth as f64).abs();
        }
        covered += usize::from((guess.interval.0..=guess.interval.1).contains(&truth));
        count += 1.0;
    }
    let [greedy, raw, estimate] = errors.map(|sum| sum / count);
    println!("{covered} of {count} covered; MAE: greedy {greedy:.2}, raw {raw:.2}, {estimate:.2}");
    assert!(estimate < 1.0);
}
