//! Estimates of real and benchmark graphs, which are unlike those that the model learned from.

#![cfg(feature = "learn")]

use std::path::PathBuf;

use graphsieve::{estimate_stability, io};

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn the_bounds_hold_and_the_estimate_is_near() {
    let data: PathBuf =
        std::env::var_os("GRAPHSIEVE_DATA").expect("set GRAPHSIEVE_DATA to the data folder").into();
    let answers = std::fs::read_to_string(data.join("answers.tsv")).expect("the table is missing");
    let (mut count, mut covered, mut errors) = (0.0, 0, [0.0; 3]);
    for row in answers.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let (Ok(..=256), Ok(truth)) = (row[1].parse::<usize>(), row[5].parse::<usize>()) else {
            continue;
        };
        let guess = estimate_stability(&io::read(data.join(row[0])).unwrap().graph).unwrap();
        println!("{}: {truth}, {guess:?}", row[0]);
        assert!((guess.lower_bound..=guess.upper_bound).contains(&truth), "{}", row[0]);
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
