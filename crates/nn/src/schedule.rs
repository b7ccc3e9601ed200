use std::f64::consts::PI;

/// The learning rate over the steps of a run.
#[derive(Debug, Clone, Copy)]
pub enum Schedule {
    /// One rate throughout.
    Constant(f64),
    /// Rises linearly to this peak over the first tenth of the steps, then falls to 0 on a cosine.
    OneCycle(f64),
    /// Any function of the step, from 0, and the number of steps.
    Custom(fn(usize, usize) -> f64),
}

impl Schedule {
    /// The rate of `step`, from 0, in a run of `step_count`.
    pub fn rate(self, step: usize, step_count: usize) -> f64 {
        const RISE: f64 = 0.1;
        let done = (step as f64 + 0.5) / step_count as f64;
        match self {
            Self::Constant(rate) => rate,
            Self::OneCycle(peak) if done < RISE => peak * done / RISE,
            Self::OneCycle(peak) => peak * (1.0 + (PI * (done - RISE) / (1.0 - RISE)).cos()) / 2.0,
            Self::Custom(rate) => rate(step, step_count),
        }
    }
}
