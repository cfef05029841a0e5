//! Solves `x = source + step(x)` for a linear step that shrinks every vector's L1 norm.

use crate::{Deadline, Error, Result, Sparse};

/// The L1 residual, relative to the source, at which a walk counts as converged.
pub const EXACT_TOLERANCE: f64 = 1e-11;

/// Several times what the highest allowed damping needs.
const MOST_ITERATIONS: usize = 300;

/// Power iteration at the highest allowed damping needs about 2,500 steps.
const MOST_POWER_STEPS: usize = 10_000;

pub fn dense(vector: Sparse, scale: f64, length: usize) -> Result<Vec<f64>> {
    let mut values = vec![0.0; length];
    for (index, value) in vector.iter() {
        *values.get_mut(index as usize).ok_or(Error::Damaged)? += scale * value;
    }
    Ok(values)
}

/// `step` adds its image of the first vector to the second.
pub fn fixed_point(
    mut step: impl FnMut(&[f64], &mut [f64]),
    source: &[f64],
    tolerance: f64,
    deadline: Deadline,
) -> Result<Vec<f64>> {
    let goal = tolerance * l1(source);
    let mut x = bicgstab(&mut step, source, goal, deadline)?;
    // BiCGSTAB is fast but can break down, and its own residual drifts. Power iteration checks
    // the answer in one step, and finishes the work if it is not good enough.
    let mut next = vec![0.0; x.len()];
    for _ in 0..MOST_POWER_STEPS {
        deadline.check()?;
        next.copy_from_slice(source);
        step(&x, &mut next);
        if x.iter().zip(&next).map(|(old, new)| (old - new).abs()).sum::<f64>() <= goal {
            return Ok(next);
        }
        std::mem::swap(&mut x, &mut next);
    }
    // Only a matrix that disagrees with its transpose keeps a walk from shrinking.
    Err(Error::Damaged)
}

/// Van der Vorst (1992), on `(I - step) x = source`. Gives zeros if it diverges.
fn bicgstab(
    step: &mut impl FnMut(&[f64], &mut [f64]),
    source: &[f64],
    goal: f64,
    deadline: Deadline,
) -> Result<Vec<f64>> {
    let mut apply = |vector: &[f64], image: &mut [f64]| {
        image.fill(0.0);
        step(vector, image);
        image.iter_mut().zip(vector).for_each(|(image, value)| *image = value - *image);
    };
    let zeros = || vec![0.0; source.len()];
    let (mut x, mut v, mut t) = (zeros(), zeros(), zeros());
    let (mut residual, mut direction) = (source.to_vec(), source.to_vec());
    let mut rho = dot(source, &residual);
    for _ in 0..MOST_ITERATIONS {
        deadline.check()?;
        apply(&direction, &mut v);
        let alpha = rho / dot(source, &v);
        if !alpha.is_normal() {
            break;
        }
        add_scaled(&mut x, alpha, &direction);
        add_scaled(&mut residual, -alpha, &v);
        apply(&residual, &mut t);
        let omega = dot(&t, &residual) / dot(&t, &t);
        if !omega.is_normal() {
            break;
        }
        add_scaled(&mut x, omega, &residual);
        add_scaled(&mut residual, -omega, &t);
        if l1(&residual) <= goal {
            break;
        }
        let next_rho = dot(source, &residual);
        let beta = (next_rho / rho) * (alpha / omega);
        rho = next_rho;
        for ((direction, residual), v) in direction.iter_mut().zip(&residual).zip(&v) {
            *direction = residual + beta * (*direction - omega * v);
        }
    }
    Ok(if l1(&residual) <= l1(source) { x } else { zeros() })
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn l1(vector: &[f64]) -> f64 {
    vector.iter().map(|value| value.abs()).sum()
}

fn add_scaled(sum: &mut [f64], scale: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += scale * value);
}
