//! Searches that are stopped early, and questions that are refused.

mod common;

use std::ops::ControlFlow;
use std::time::Duration;

use common::*;
use graphsieve_exact::clique::{
    CliqueSearch, MaximalCliques, Question, Shard, ShardError, merge_shards,
};
use graphsieve_exact::{
    Count, Decision, Progress, SearchError, verify_clique, verify_maximal_clique,
};
use graphsieve_graph::{CancelToken, Graph, Status};

/// Ten pairs, with all edges between pairs: 1,024 maximum cliques.
fn cocktail_party() -> Graph {
    Graph::from_predicate(20, |u, v| u / 2 != v / 2).unwrap()
}

#[test]
fn a_spent_budget_leaves_a_valid_clique_and_a_true_bound() {
    for graph in [random_graph(150, 0.7, 1), network(5000, 2)] {
        let omega = CliqueSearch::new(&graph).maximum().size();
        let search = CliqueSearch::new(&graph).time_limit(Duration::ZERO);
        let best = search.maximum();
        assert_eq!((best.status, verify_clique(&graph, &best.nodes)), (Status::TimeLimit, Ok(())));
        assert!(best.size() >= 2 && best.upper_bound >= omega);
        assert_eq!(search.count_maximum().count, Count::AtLeast(0));
        assert_eq!(search.has_size(omega + 1), Decision::Unknown(Status::TimeLimit));
        let maximal = MaximalCliques::new(&graph).time_limit(Duration::ZERO).count();
        assert_eq!((maximal.status, maximal.count), (Status::TimeLimit, Count::AtLeast(0)));
    }
}

#[test]
fn an_observer_can_cancel_a_hopeless_search() {
    let (graph, token) = (random_graph(800, 0.9, 1), CancelToken::new());
    let observer = |progress: Progress| {
        assert!(0.0 < progress.lower_bound && progress.lower_bound < progress.upper_bound);
        token.cancel();
    };
    let best = CliqueSearch::new(&graph).cancel(token.clone()).progress(&observer).maximum();
    assert_eq!((best.status, verify_clique(&graph, &best.nodes)), (Status::Cancelled, Ok(())));
}

#[test]
fn a_list_is_truncated_only_if_more_cliques_exist() {
    let graph = cocktail_party();
    for (limit, count) in
        [(0, Count::AtLeast(0)), (1023, Count::AtLeast(1023)), (1024, Count::Exact(1024))]
    {
        let search = CliqueSearch::new(&graph).limit(limit);
        let (cliques, listing) = search.all_maximum();
        assert_eq!((cliques.len() as u64, listing.count), (limit, count));
        assert_eq!(listing.status == Status::Truncated, limit < 1024);
        assert_eq!(search.count_maximum().count, count);
        assert_eq!(MaximalCliques::new(&graph).limit(limit).count().count, count);
    }
}

#[test]
fn a_callback_is_not_called_after_it_breaks() {
    let mut calls = 0;
    let listing = CliqueSearch::new(&cocktail_party()).for_each_maximum(|_| {
        calls += 1;
        if calls == 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!((calls, listing.count, listing.status), (5, Count::AtLeast(5), Status::Truncated));
}

#[test]
fn bad_nodes_and_weights_are_errors() {
    let graph = cocktail_party();
    let search = || CliqueSearch::new(&graph);
    assert_eq!(search().containing(&[0, 1]).err(), Some(SearchError::NotAClique(0, 1)));
    assert_eq!(search().warm_start(&[2, 2]).err(), Some(SearchError::RepeatedNode(2)));
    assert!(matches!(search().containing(&[20]).err(), Some(SearchError::Graph(_))));
    assert_eq!(verify_maximal_clique(&graph, &[0]), Err(SearchError::NotMaximal(2)));
    assert_eq!(search().heaviest(&[1]), Err(SearchError::WeightCount { weights: 1, nodes: 20 }));
    assert!(search().heaviest(&[-1; 20]).is_err());
    for bad in [-0.5, f64::NAN, f64::INFINITY] {
        let mut weights = [1.0; 20];
        weights[3] = bad;
        assert!(matches!(
            search().heaviest(&weights),
            Err(SearchError::InvalidWeight { node: 3, .. })
        ));
    }
}

#[test]
fn merging_refuses_what_does_not_add_up() {
    let (graph, other) = (cocktail_party(), random_graph(20, 0.5, 1));
    let shard = |index| Shard::new(index, 2).unwrap();
    let run = |graph, shard, question| CliqueSearch::new(graph).run_shard(shard, question);
    let with_first = |second| merge_shards(vec![run(&graph, shard(1), Question::All), second]);
    let foreign = Err(ShardError::Foreign(shard(2), shard(1)));

    assert_eq!(merge_shards::<u32>(Vec::new()), Err(ShardError::Empty));
    let alone = merge_shards(vec![run(&graph, shard(2), Question::All)]);
    assert_eq!(alone, Err(ShardError::Missing(shard(1))));
    assert_eq!(
        with_first(run(&graph, shard(1), Question::All)),
        Err(ShardError::Repeated(shard(1)))
    );
    assert_eq!(with_first(run(&other, shard(2), Question::All)), foreign);
    assert_eq!(with_first(run(&graph, shard(2), Question::Count)), foreign);
    let too_high = run(&graph, shard(2).with_lower_bound(11), Question::All);
    assert_eq!(with_first(too_high), Err(ShardError::FalseLowerBound(11)));
    assert!("0/2".parse::<Shard>().is_err() && "3/2".parse::<Shard>().is_err());

    let cut_short = CliqueSearch::new(&graph).limit(1).run_shard(shard(2), Question::All);
    assert_eq!(with_first(cut_short).unwrap().status, Status::Truncated);
}
