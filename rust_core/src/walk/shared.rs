//! A walk among entities that are linked by the groups they share, as authors are by papers.

use super::solver::{self, EXACT_TOLERANCE};
use crate::{Deadline, Error, Matrix, Result, Sparse};

/// The rank of each column of `groups`, whose rows list their members.
///
/// The graph is `GᵀG` less its diagonal. Built, it would be quadratic in the size of a group, so
/// each step sums a group once and gives every member that sum less its own part.
pub fn shared_group_walk(
    groups: Matrix,
    damping: f64,
    restart: Sparse,
    tolerance: Option<f64>,
    deadline: Deadline,
) -> Result<Vec<f64>> {
    if !(0.0..1.0).contains(&damping) {
        return Err(Error::Invalid("the damping must be from 0 to under 1"));
    }
    let size = groups.columns.end();
    let mut groups = groups.all_rows()?;
    groups.retain(|members| members.len() > 1);

    let mut strengths = vec![0.0; size];
    for members in &groups {
        members.iter().for_each(|member| strengths[member as usize] += (members.len() - 1) as f64);
    }
    let mut sent = vec![0.0; size];
    let step = |ranks: &[f64], received: &mut [f64]| {
        for ((sent, rank), strength) in sent.iter_mut().zip(ranks).zip(&strengths) {
            *sent = damping * rank / f64::max(*strength, 1.0);
        }
        for members in &groups {
            let total = members.sum_of(&sent);
            members.iter().for_each(|at| received[at as usize] += total - sent[at as usize]);
        }
    };
    let source = solver::dense(restart, 1.0 - damping, size)?;
    solver::fixed_point(step, &source, tolerance.unwrap_or(EXACT_TOLERANCE), deadline)
}
