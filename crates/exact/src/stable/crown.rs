//! The LP reduction, by matching.
//!
//! A *crown* is a stable set whose neighbours can be matched into it. Some largest stable set
//! contains the crown. A maximum matching between two copies of the nodes shows all crowns
//! (Nemhauser and Trotter; Iwata, Oka and Yoshida).

use graphsieve_graph::scan::read_ahead;
use graphsieve_graph::{Graph, Node};

use crate::monitor::Monitor;

const NONE: Node = Node::MAX;

/// Nodes that lie together in some largest stable set. Empty if the monitor stops it.
pub(crate) fn crowns(graph: &Graph, monitor: &Monitor) -> Vec<Node> {
    let Some(matching) = Matching::maximum(graph, monitor) else { return Vec::new() };
    let mut finder = Finder {
        graph,
        partner: &matching.partner,
        gone: vec![false; graph.node_count()],
        member: vec![false; graph.node_count()],
        taken: Vec::new(),
    };
    let deficient: Vec<Node> =
        graph.nodes().filter(|&v| matching.layer[v as usize] != NONE).collect();
    finder.take_if_crown(&deficient);
    finder.take_closed_components();
    finder.taken
}

/// A matching from a left to a right copy of the nodes.
struct Matching {
    /// The left node that each right node is matched to.
    partner: Vec<Node>,
    /// For each left node, its distance from an unmatched one along alternating paths.
    layer: Vec<u32>,
}

impl Matching {
    /// Hopcroft and Karp's algorithm, with paths of every length in each phase.
    fn maximum(graph: &Graph, monitor: &Monitor) -> Option<Self> {
        let n = graph.node_count();
        let (mut partner, mut layer) = (vec![NONE; n], vec![0; n]);
        // Nodes with few choices go first, which leaves far fewer for the later phases.
        let mut unmatched: Vec<Node> = graph.nodes().collect();
        unmatched.sort_by_key(|&node| graph.degree(node));
        unmatched.retain(|&left| {
            let free =
                graph.neighbors(left).iter().filter(|&&right| partner[right as usize] == NONE);
            let right = free.min_by_key(|&&right| graph.degree(right));
            right.inspect(|&&right| partner[right as usize] = left).is_none()
        });
        let (mut queue, mut path) = (Vec::new(), Vec::new());
        loop {
            layer.fill(NONE);
            queue.clone_from(&unmatched);
            queue.iter().for_each(|&left| layer[left as usize] = 0);
            let (mut at, mut meets_free_node) = (0, false);
            while let Some(&left) = queue.get(at) {
                if at % 4096 == 0 && monitor.must_stop() {
                    return None;
                }
                read_ahead(graph, &queue[at..]);
                at += 1;
                for &right in graph.neighbors(left) {
                    let next = partner[right as usize];
                    meets_free_node |= next == NONE;
                    if next != NONE && layer[next as usize] == NONE {
                        layer[next as usize] = layer[left as usize] + 1;
                        queue.push(next);
                    }
                }
            }
            if !meets_free_node {
                return Some(Self { partner, layer });
            }
            unmatched.retain(|&start| !augment(graph, start, &mut partner, &mut layer, &mut path));
        }
    }
}

/// Follows the layers from `start` to an unmatched right node, and flips that path.
fn augment(
    graph: &Graph,
    start: Node,
    partner: &mut [Node],
    layer: &mut [u32],
    path: &mut Vec<(Node, usize)>,
) -> bool {
    path.clear();
    path.push((start, 0));
    while let Some(&(left, tried)) = path.last() {
        let depth = path.len();
        let leads_on = |&right: &Node| {
            let next = partner[right as usize];
            next == NONE || layer[next as usize] == depth as u32
        };
        let Some(skipped) = graph.neighbors(left)[tried..].iter().position(leads_on) else {
            path.pop();
            continue;
        };
        path[depth - 1].1 = tried + skipped + 1;
        let next = partner[graph.neighbors(left)[tried + skipped] as usize];
        if next == NONE {
            for &(left, tried) in path.iter() {
                partner[graph.neighbors(left)[tried - 1] as usize] = left;
            }
            return true;
        }
        layer[next as usize] = NONE;
        path.push((next, 0));
    }
    false
}

struct Finder<'a> {
    graph: &'a Graph,
    partner: &'a [Node],
    gone: Vec<bool>,
    member: Vec<bool>,
    taken: Vec<Node>,
}

impl Finder<'_> {
    /// Checks the definition, so a wrong guess costs nothing.
    fn take_if_crown(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|&node| self.member[node as usize] = true);
        let is_matched_in = |&head: &Node| {
            let partner = self.partner[head as usize] as usize;
            self.gone[head as usize]
                || !self.member[head as usize] && self.member.get(partner) == Some(&true)
        };
        let is_crown = nodes.iter().all(|&node| {
            !self.gone[node as usize] && self.graph.neighbors(node).iter().all(is_matched_in)
        });
        for &node in nodes {
            self.member[node as usize] = false;
            if is_crown {
                self.taken.push(node);
                self.gone[node as usize] = true;
                self.graph.neighbors(node).iter().for_each(|&head| self.gone[head as usize] = true);
            }
        }
    }

    /// Tries the strong components of "is next to the partner of", sinks first (Tarjan).
    fn take_closed_components(&mut self) {
        const UNSEEN: u32 = 0;
        const DONE: u32 = u32::MAX;
        // The lowest place on `open`, plus one, that each node is known to reach.
        let mut reach = vec![UNSEEN; self.graph.node_count()];
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in self.graph.nodes() {
            let mut entering = (reach[root as usize] == UNSEEN).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    open.push(node);
                    reach[node as usize] = open.len() as u32;
                    path.push((node, self.graph.neighbors(node).iter(), open.len()));
                }
                let Some((node, heads, place)) = path.last_mut() else { break };
                let (node, place) = (*node as usize, *place);
                if let Some(&head) = heads.next() {
                    let next = self.partner[head as usize];
                    match reach.get(next as usize).filter(|_| !self.gone[head as usize]) {
                        Some(&UNSEEN) => entering = Some(next),
                        Some(&other) => reach[node] = reach[node].min(other),
                        None => {}
                    }
                    continue;
                }
                path.pop();
                if reach[node] as usize == place {
                    self.take_if_crown(&open[place - 1..]);
                    open.drain(place - 1..).for_each(|member| reach[member as usize] = DONE);
                } else if let Some(&(parent, ..)) = path.last() {
                    reach[parent as usize] = reach[parent as usize].min(reach[node]);
                }
            }
        }
    }
}
