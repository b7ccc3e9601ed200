//! The solvers give the answers that the data folder's table trusts.

mod common;

use std::ops::ControlFlow;
use std::time::Duration;

use common::{ALPHA, CLIQUE_COUNT, OMEGA, data, table};
use graphsieve::{
    CliqueSearch, Count, Graph, StableSearch, Status, io, verify_clique, verify_stable_set,
};

/// Runs `check` on each graph that has a value in `column`.
fn with_known(column: usize, check: impl Fn(&str, &Graph, &[Option<usize>])) {
    let rows: Vec<_> =
        table("answers.tsv").into_iter().filter(|row| row.1[column].is_some()).collect();
    assert!(!rows.is_empty());
    for (name, cells) in rows {
        check(&name, &io::read(data().join(&name)).unwrap().graph, &cells);
    }
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn clique_numbers_and_counts_match() {
    with_known(OMEGA, |name, graph, cells| {
        let omega = cells[OMEGA].unwrap();
        if name.starts_with("dense/") && cells[CLIQUE_COUNT].is_none() {
            // Some of these take hours to prove, so the published value must lie within the bounds.
            let best = CliqueSearch::new(graph).time_limit(Duration::from_secs(1)).maximum();
            assert!((best.size()..=best.upper_bound).contains(&omega), "{name}: {best:?}");
            return assert_eq!(verify_clique(graph, &best.nodes), Ok(()), "{name}");
        }
        let mut unverified = 1000;
        let listing = CliqueSearch::new(graph).for_each_maximum(|clique| {
            if unverified > 0 {
                unverified -= 1;
                assert_eq!((clique.len(), verify_clique(graph, clique)), (omega, Ok(())), "{name}");
            }
            ControlFlow::Continue(())
        });
        assert_eq!((listing.best.size(), listing.status), (omega, Status::Optimal), "{name}");
        if let Some(count) = cells[CLIQUE_COUNT] {
            assert_eq!(listing.count, Count::Exact(count as u64), "{name}");
        }
    });
}

#[test]
#[ignore = "needs GRAPHSIEVE_DATA"]
fn stability_numbers_match() {
    with_known(ALPHA, |name, graph, cells| {
        let best = StableSearch::new(graph).maximum();
        assert_eq!((Some(best.size()), best.status), (cells[ALPHA], Status::Optimal), "{name}");
        assert_eq!(verify_stable_set(graph, &best.nodes), Ok(()), "{name}");
    });
}
