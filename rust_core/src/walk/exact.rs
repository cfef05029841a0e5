//! Walks solved over the whole view by successive over-relaxation, several at once.
//!
//! The unknowns are what each paper sends along each of its links. Scaled so, a walk on links alone
//! is symmetric and positive definite, and needs about a third of power iteration's sweeps. A sweep
//! waits on memory, so one that carries a query in each lane of a vector costs little more.

use super::Walk;
use super::sweep::{Lanes, Line, Sweeper};
use crate::{Deadline, Error, Prefix, Result, Sparse, SparseBuf};

/// Up to this many papers, a view is solved in double precision, and by itself.
const MOST_PAPERS_IN_DOUBLE: usize = 10_000;

/// A sweep's L1 change, for ranks that sum to one, at which a walk has converged.
const DOUBLE_TOLERANCE: f64 = 1e-13;
const SINGLE_TOLERANCE: f64 = 5e-6;

/// Several times what the highest allowed damping needs without over-relaxation.
const MOST_SWEEPS: usize = 10_000;

/// A view within the walk's own, and where the walk restarts.
#[derive(Debug, Clone, Copy)]
pub struct Problem<'a> {
    pub view: Prefix<'a>,
    pub restart: Sparse<'a>,
}

impl Walk<'_> {
    pub fn exact(&self, restart: Sparse, deadline: Deadline) -> Result<SparseBuf> {
        let problem = [Problem { view: self.links.rows, restart }];
        if self.links.rows.end() <= MOST_PAPERS_IN_DOUBLE {
            self.solve::<[f64; 1], 1>(&problem, DOUBLE_TOLERANCE, deadline)?.ranks(self.links, 0)
        } else {
            self.solve_to(SINGLE_TOLERANCE, restart, deadline)
        }
    }

    /// In single precision, until a sweep's L1 change is within the tolerance.
    pub fn solve_to(
        &self,
        tolerance: f64,
        restart: Sparse,
        deadline: Deadline,
    ) -> Result<SparseBuf> {
        let problem = [Problem { view: self.links.rows, restart }];
        self.solve::<[f32; 1], 1>(&problem, tolerance.max(SINGLE_TOLERANCE), deadline)?
            .ranks(self.links, 0)
    }

    /// Whether a batch gives this view, to the last bit, what `exact` gives it.
    pub fn can_batch(view: Prefix) -> bool {
        view.end() > MOST_PAPERS_IN_DOUBLE
    }

    pub fn exact_batch(&self, problems: &[Problem], deadline: Deadline) -> Result<Batch> {
        self.solve(problems, SINGLE_TOLERANCE, deadline)
    }

    fn solve<V: Lanes<L>, const L: usize>(
        &self,
        problems: &[Problem],
        tolerance: f64,
        deadline: Deadline,
    ) -> Result<Sweeper<V, L>> {
        let mut sweeper = Sweeper::<V, L>::new(self, problems)?;
        let mut factors = [0.0; L];
        factors[..problems.len()].fill(1.0);
        let (mut least, mut stalls) = ([f64::INFINITY; L], [0; L]);
        for relaxation in self.relaxations().take(MOST_SWEEPS) {
            let changes = sweeper.sweep(self, factors, deadline)?;
            for lane in 0..L {
                stalls[lane] += usize::from(changes[lane] >= least[lane]);
                least[lane] = least[lane].min(changes[lane]);
                // A lane that is done stands still, so no query depends on its companions.
                let rounding_remains = stalls[lane] > 8 && changes[lane] < 100.0 * tolerance;
                if changes[lane] <= tolerance || rounding_remains {
                    factors[lane] = 0.0;
                } else if stalls[lane] > 4 {
                    // Plain Gauss-Seidel converges for every walk, symmetric or not.
                    factors[lane] = factors[lane].min(1.0);
                } else if factors[lane] > 0.0 {
                    factors[lane] = relaxation;
                }
            }
            if factors.iter().all(|&factor| factor == 0.0) {
                return Ok(sweeper);
            }
        }
        // Only a matrix that disagrees with its transpose keeps a walk from shrinking.
        Err(Error::Damaged)
    }

    /// The factors after a first sweep's of one: Chebyshev's (Golub and Varga, 1961), which fall
    /// to Young's optimum and need an eighth fewer sweeps than it.
    fn relaxations(&self) -> impl Iterator<Item = f64> {
        let square = (1.0 - self.restart_share).powi(2);
        let next = move |factor: &f64| Some(1.0 / (1.0 - square * factor / 4.0));
        std::iter::successors(Some(2.0), next).skip(1)
    }
}

pub const BATCH: usize = 16;
pub type Batch = Sweeper<Line, BATCH>;
