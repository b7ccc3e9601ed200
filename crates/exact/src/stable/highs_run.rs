//! One run of HiGHS on a set-packing model.
//!
//! HiGHS can overrun its time limit by seconds, so it runs on a thread of its own and reports
//! through a callback. The caller returns on time, and the thread ends at HiGHS's next check.
#![allow(unsafe_code, reason = "the `highs` crate does not wrap the callbacks")]

use std::ffi::{c_char, c_int, c_void};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use graphsieve_graph::Node;
use highs::{HighsModelStatus, HighsSolutionStatus, HighsStatus, RowProblem, Sense};
use highs_sys::{HighsCallbackDataIn, HighsCallbackDataOut};

use crate::SearchError;
use crate::monitor::Monitor;
use crate::stream::lock;

// From `highs_c_api.h`.
const IMPROVING_SOLUTION: c_int = 4;
const MIP_INTERRUPT: c_int = 6;

/// Choose the heaviest nodes with at most one from each clique.
pub(super) struct Packing {
    pub weights: Vec<f64>,
    pub cliques: Vec<Vec<Node>>,
    pub warm_start: Option<Vec<Node>>,
}

#[derive(Clone)]
pub(super) struct Findings {
    pub set: Vec<Node>,
    pub objective: f64,
    pub dual_bound: f64,
    pub branches: u64,
    pub is_optimal: bool,
    is_abandoned: bool,
}

/// What HiGHS has found once it is done or the monitor stops it. `report` sees it meanwhile.
pub(super) fn run(
    packing: Packing,
    monitor: &Monitor,
    report: impl Fn(&Findings),
) -> Result<Findings, SearchError> {
    let is_optimal = packing.weights.is_empty();
    let nothing = Findings {
        set: Vec::new(),
        objective: 0.0,
        dual_bound: f64::INFINITY,
        branches: 0,
        is_optimal,
        is_abandoned: false,
    };
    if is_optimal || monitor.must_stop() {
        return Ok(nothing);
    }
    let findings = Arc::new(Mutex::new(nothing));
    let (sender, receiver) = mpsc::channel();
    let shared = findings.clone();
    let thread =
        std::thread::Builder::new().spawn(move || sender.send(solve(packing, &shared)).ok());
    thread.map_err(|error| SearchError::Solver(error.to_string()))?;
    loop {
        match receiver.recv_timeout(Duration::from_millis(5)) {
            Ok(Ok(HighsModelStatus::Optimal)) => break lock(&findings).is_optimal = true,
            Err(RecvTimeoutError::Timeout) if monitor.must_stop() => {
                break lock(&findings).is_abandoned = true;
            }
            Err(RecvTimeoutError::Timeout) => report(&lock(&findings)),
            failure => return Err(SearchError::Solver(format!("{failure:?}"))),
        }
    }
    Ok(lock(&findings).clone())
}

fn solve(packing: Packing, findings: &Mutex<Findings>) -> Result<HighsModelStatus, HighsStatus> {
    let mut problem = RowProblem::default();
    let columns: Vec<_> =
        packing.weights.iter().map(|&weight| problem.add_integer_column(weight, 0..=1)).collect();
    for clique in packing.cliques {
        problem.add_row(..=1, clique.iter().map(|&node| (columns[node as usize], 1.0)));
    }
    let mut model = problem.try_optimise(Sense::Maximise)?;
    model.make_quiet();
    let options = [model.try_set_option("threads", 1), model.try_set_option("mip_rel_gap", 0.0)];
    options.into_iter().try_for_each(|outcome| outcome.map_err(|_| HighsStatus::Error))?;
    if let Some(set) = packing.warm_start {
        let mut values = vec![0.0; columns.len()];
        set.iter().for_each(|&node| values[node as usize] = 1.0);
        model.try_set_solution(Some(&values), None, None, None)?;
    }
    let context = std::ptr::from_ref(findings).cast_mut().cast();
    // SAFETY: the model is alive, and is dropped in this function, before `findings` can be.
    unsafe {
        highs_sys::Highs_setCallback(model.as_mut_ptr(), Some(observe), context);
        highs_sys::Highs_startCallback(model.as_mut_ptr(), IMPROVING_SOLUTION);
        highs_sys::Highs_startCallback(model.as_mut_ptr(), MIP_INTERRUPT);
    }
    let solved = model.try_solve()?;
    if solved.primal_solution_status() == HighsSolutionStatus::Feasible {
        lock(findings).set = chosen(solved.get_solution().columns());
    }
    Ok(solved.status())
}

fn chosen(values: &[f64]) -> Vec<Node> {
    values.iter().zip(0..).filter(|(value, _)| **value > 0.5).map(|(_, node)| node).collect()
}

unsafe extern "C" fn observe(
    event: c_int,
    _: *const c_char,
    output: *const HighsCallbackDataOut,
    input: *mut HighsCallbackDataIn,
    context: *mut c_void,
) {
    // SAFETY: HiGHS passes its own valid structures or null, and the context given in `solve`.
    let (output, input, findings) =
        unsafe { (output.as_ref(), input.as_mut(), &*context.cast::<Mutex<Findings>>()) };
    let (Some(output), mut findings) = (output, lock(findings)) else { return };
    if event == IMPROVING_SOLUTION && !output.mip_solution.is_null() {
        // SAFETY: for this event the pointer is to that many values, one for each column.
        let values = unsafe {
            std::slice::from_raw_parts(output.mip_solution, output.mip_solution_size as usize)
        };
        (findings.set, findings.objective) = (chosen(values), output.objective_function_value);
    } else if let (MIP_INTERRUPT, Some(input)) = (event, input) {
        if output.mip_dual_bound.is_finite() {
            findings.dual_bound = output.mip_dual_bound;
        }
        findings.branches = output.mip_node_count.max(0) as u64;
        input.user_interrupt = findings.is_abandoned.into();
    }
}
