//! One pass of an exact solver over the papers, with a query in each lane.

use std::collections::BTreeMap;

use multiversion::multiversion;
use num_traits::{AsPrimitive, Float, One, Zero};

use super::exact::Problem;
use super::{Bridge, Walk};
use crate::matrix::span;
use crate::memory::{prefetch, table};
use crate::{Deadline, Error, LeftOut, Matrix, Prefix, Result, SparseBuf};

const AHEAD: usize = 48;
const PAPERS_AT_ONCE: u32 = 1 << 12;

pub trait Lanes<const L: usize>: Copy {
    type Real: Float + AsPrimitive<f64>;
    fn new(values: [Self::Real; L]) -> Self;
    fn get(&self) -> &[Self::Real; L];
    fn real(value: f64) -> Self::Real;
}

/// One cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Line([f32; 16]);

macro_rules! lanes {
    ($kind:ty, $real:ty, $count:literal, $new:expr, |$it:ident| $get:expr) => {
        impl Lanes<$count> for $kind {
            type Real = $real;
            #[inline(always)]
            fn new(values: [$real; $count]) -> Self {
                $new(values)
            }
            #[inline(always)]
            fn get(&self) -> &[$real; $count] {
                let $it = self;
                $get
            }
            #[inline(always)]
            fn real(value: f64) -> $real {
                value as $real
            }
        }
    };
}
lanes!([f64; 1], f64, 1, std::convert::identity, |it| it);
lanes!([f32; 1], f32, 1, std::convert::identity, |it| it);
lanes!(Line, f32, 16, Line, |it| &it.0);

#[inline(always)]
fn each<T, const L: usize>(value: impl FnMut(usize) -> T) -> [T; L] {
    std::array::from_fn(value)
}

/// Each lane's view. A spare lane sees nothing.
struct Views<const L: usize> {
    ends: [u32; L],
    left_out: [u32; L],
    /// Each paper that a view leaves out after its first, with its lane.
    more_left_out: Vec<(u32, usize)>,
    /// Every view in use has all the papers below this.
    common_end: u32,
    end: u32,
}

impl<const L: usize> Views<L> {
    fn new(problems: &[Problem]) -> Self {
        let prefixes: [_; L] = each(|lane| problems.get(lane).map_or(Prefix::new(0), |it| it.view));
        let ends = prefixes.map(|view| view.end() as u32);
        let left_out = prefixes.map(|view| view.left_out);
        let mut more_left_out = Vec::new();
        for (lane, view) in prefixes.iter().enumerate() {
            let papers = view.several.iter().flat_map(|all| &all.numbers[1..]);
            more_left_out.extend(papers.filter(|&&it| it < view.end).map(|&paper| (paper, lane)));
        }
        let common = (0..problems.len()).map(|lane| ends[lane].min(left_out[lane])).min();
        let end = ends.into_iter().max().unwrap_or(0);
        Self { ends, left_out, more_left_out, common_end: common.unwrap_or(0), end }
    }

    #[inline(always)]
    fn has(&self, paper: u32) -> [u32; L] {
        each(|lane| u32::from((paper < self.ends[lane]) & (paper != self.left_out[lane])))
    }

    #[inline(always)]
    fn count(&self, papers: &[u32]) -> [u32; L] {
        let (mut counts, mut common) = ([0; L], papers);
        while let [rest @ .., last] = common
            && *last >= self.common_end
        {
            let has = self.has(*last);
            (counts, common) = (each(|lane| counts[lane] + has[lane]), rest);
        }
        each(|lane| counts[lane] + common.len() as u32)
    }
}

/// `has` and `count` know only the first paper that a view leaves out. This is what the others
/// take from them at one paper.
#[derive(Clone, Copy)]
struct Correction<const L: usize> {
    links: [u32; L],
    has: [u32; L],
}

impl<const L: usize> Correction<L> {
    const NONE: Self = Self { links: [0; L], has: [0; L] };
}

pub struct Sweeper<V, const L: usize> {
    views: Views<L>,
    /// Each paper's rank over its number of links, or zero outside the view.
    sent: Vec<V>,
    /// A paper, a lane and the rank that restarts there, in rising order.
    sources: Vec<(u32, usize, f64)>,
    entities: Vec<Entity<L>>,
    /// In rising order of paper.
    corrections: Vec<(u32, Correction<L>)>,
}

#[derive(Clone, Copy)]
struct Entity<const L: usize> {
    /// What it gives each of its papers. It is kept up by its changes, so it needs the digits.
    given: [f64; L],
    papers: [u32; L],
}

impl<V: Lanes<L>, const L: usize> Sweeper<V, L> {
    pub(super) fn new(walk: &Walk, problems: &[Problem]) -> Result<Self> {
        if problems.len() > L {
            return Err(Error::Invalid("too many queries for one batch"));
        }
        let views = Views::new(problems);
        let mut sources = Vec::new();
        for (lane, problem) in problems.iter().enumerate() {
            let seeds = problem.restart.iter().filter(|&(seed, _)| problem.view.contains(seed));
            sources.extend(seeds.map(|(seed, mass)| (seed, lane, mass * walk.restart_share)));
        }
        sources.sort_by_key(|&(seed, ..)| seed);
        let mut entities = Vec::new();
        if let Some(Bridge { papers_of, .. }) = walk.bridge {
            entities = table(Entity { given: [0.0; L], papers: [0; L] }, papers_of.rows.end());
            for (number, entity) in (0..).zip(&mut entities) {
                entity.papers = views.count(whole_row(&papers_of, number)?);
            }
        }
        let (mut corrections, none) = (BTreeMap::new(), Correction::NONE);
        for &(paper, lane) in &views.more_left_out {
            corrections.entry(paper).or_insert(none).has[lane] = 1;
            for &other in whole_row(&walk.links, paper)? {
                corrections.entry(other).or_insert(none).links[lane] += 1;
            }
            let own = walk.bridge.map_or(Ok(&[][..]), |it| whole_row(&it.entities_of, paper))?;
            for &entity in own {
                let papers = &mut entities.get_mut(entity as usize).ok_or(Error::Damaged)?.papers;
                papers[lane] = papers[lane].saturating_sub(1);
            }
        }
        let sent = table(V::new([V::Real::zero(); L]), views.end as usize);
        Ok(Self { views, sent, sources, entities, corrections: corrections.into_iter().collect() })
    }

    /// Move each rank by its lane's factor of its error. Gives the errors' L1 norms.
    pub(super) fn sweep(
        &mut self,
        walk: &Walk,
        factors: [f64; L],
        deadline: Deadline,
    ) -> Result<[f64; L]> {
        let mut errors = [0.0; L];
        for first in (0..self.views.end).step_by(PAPERS_AT_ONCE as usize) {
            deadline.check()?;
            let papers = first..self.views.end.min(first.saturating_add(PAPERS_AT_ONCE));
            let more = sweep_some(self, walk, factors, papers)?;
            errors = each(|lane| errors[lane] + more[lane].as_());
        }
        Ok(errors)
    }

    pub fn ranks(&self, links: Matrix, lane: usize) -> Result<SparseBuf> {
        let end = *self.views.ends.get(lane).ok_or(Error::Invalid("no such lane"))?;
        let more = self.views.more_left_out.iter().filter(|it| it.1 == lane).map(|it| it.0);
        let left_out = LeftOut::new(more.chain([self.views.left_out[lane]]).collect());
        let view = Prefix::without(end, &left_out);
        let links = Matrix { rows: view, columns: view, ..links };
        let mut ranks = SparseBuf::with_capacity(view.end());
        for (paper, sent) in (0..).zip(&self.sent[..view.end()]) {
            let sent: f64 = sent.get()[lane].as_();
            if sent > 0.0 {
                ranks.indices.push(paper);
                ranks.values.push(sent * links.row(paper)?.len().max(1) as f64);
            }
        }
        Ok(ranks)
    }
}

#[inline(always)]
fn whole_row<'a>(matrix: &Matrix<'a>, number: u32) -> Result<&'a [u32]> {
    span(matrix.offsets, matrix.targets, number)
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn sweep_some<V: Lanes<L>, const L: usize>(
    state: &mut Sweeper<V, L>,
    walk: &Walk,
    factors: [f64; L],
    papers: std::ops::Range<u32>,
) -> Result<[V::Real; L]> {
    let Sweeper { views, sent, sources, entities, corrections } = state;
    let mut corrections = &corrections[corrections.partition_point(|it| it.0 < papers.start)..];
    let (zeros, one) = ([V::Real::zero(); L], V::Real::one());
    let (factors, link_share) = (factors.map(V::real), V::real(walk.link_share));
    let mut sources = &sources[sources.partition_point(|source| source.0 < papers.start)..];
    let none = Correction::NONE;
    let (targets, mut errors) = (walk.links.targets, zeros);
    for paper in papers {
        let links = whole_row(&walk.links, paper)?;
        let start = walk.links.offsets[paper as usize] as usize;
        let mut sums = zeros;
        // The last rows have nothing ahead of them.
        let ahead = targets.get(start + AHEAD..start + AHEAD + links.len()).unwrap_or(links);
        for (&other, &later) in links.iter().zip(ahead) {
            prefetch(sent, later as usize);
            if let Some(theirs) = sent.get(other as usize) {
                sums = each(|lane| sums[lane] + theirs.get()[lane]);
            }
        }
        let mut ranks: [_; L] = each(|lane| link_share * sums[lane]);
        while let [(seed, lane, mass), rest @ ..] = sources
            && *seed == paper
        {
            (ranks[*lane], sources) = (ranks[*lane] + V::real(*mass), rest);
        }
        let mut own: &[u32] = &[];
        if let Some(bridge) = &walk.bridge {
            own = whole_row(&bridge.entities_of, paper)?;
            let start = bridge.entities_of.offsets[paper as usize] as usize;
            let mut given = [0.0; L];
            for (place, &entity) in own.iter().enumerate() {
                let later = bridge.entities_of.targets.get(start + place + AHEAD);
                prefetch(entities, later.map_or(0, |&it| it as usize));
                let entity = entities.get(entity as usize).ok_or(Error::Damaged)?;
                given = each(|lane| given[lane] + entity.given[lane]);
            }
            ranks = each(|lane| ranks[lane] + V::real(bridge.share * given[lane]));
        }

        let mut lost = &none;
        if let [(next, correction), rest @ ..] = corrections
            && *next == paper
        {
            (lost, corrections) = (correction, rest);
        }
        let (counts, has) = (views.count(links), views.has(paper));
        let counts: [_; L] = each(|lane| counts[lane].wrapping_sub(lost.links[lane]));
        let has: [_; L] = each(|lane| has[lane] & !lost.has[lane]);
        let degrees: [_; L] = each(|lane| V::real(f64::from(counts[lane] as i32)).max(one));
        let old = *sent[paper as usize].get();
        let error: [_; L] = each(|lane| match has[lane] {
            0 => zeros[0],
            _ => ranks[lane] - old[lane] * degrees[lane],
        });
        errors = each(|lane| errors[lane] + error[lane].abs());
        let new: [_; L] = each(|lane| old[lane] + factors[lane] * error[lane] / degrees[lane]);
        sent[paper as usize] = V::new(new);
        if !own.is_empty() {
            let change = |lane: usize| (new[lane].as_() - old[lane].as_()) * degrees[lane].as_();
            let changes: [f64; L] = each(|lane| change(lane) / own.len() as f64);
            for &entity in own {
                let Entity { given, papers } = &mut entities[entity as usize];
                *given = each(|lane| given[lane] + changes[lane] / f64::from(papers[lane].max(1)));
            }
        }
    }
    Ok(errors)
}
