"""The tactics that propose proofs, in the order in which they are tried."""

from __future__ import annotations

from psdverify.formulas import basics, closure, compositions, distances, intervals, spheres

PROVING = (
    basics.basics,
    closure.constants,
    closure.jumps,
    spheres.polynomials,
    closure.separable,
    distances.features,
    intervals.markov,
    distances.varying_scales,
    closure.products,
    compositions.compositions,
    closure.sums,
    compositions.calculus,
    distances.compact,
    distances.spectra,
    distances.angles,
    spheres.spheres,
    intervals.stationary,
    intervals.reflections,
    intervals.differences,
    intervals.conditioning,
    distances.anchors,
    intervals.widening,
    compositions.weakening,
)
