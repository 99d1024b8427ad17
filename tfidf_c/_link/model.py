"""A logistic model of which pairs match, fitted to the pairs that are clear without one."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._link.evidence import Evidence, Pairs
from tfidf_c._native.join import Scores

# Without examples, the log odds rise so fast with likeness, from evens at a half. This guess counts
# as much as so many matches do, so it decides for a tiny table and fades in a large one.
_GUESS_SLOPE, _GUESS_MATCHES = 16, 10
# On the squared weights. More matches than this count as this many, so that it tells at any size.
_PENALTY, _MOST_MATCHES = 0.6, 1500
_MOST_EXAMPLES = 12_000  # of each kind
_ALIKE, _UNLIKE = 0.55, 0.35  # in likeness: the pairs that are taken to match, and not to
_BEHIND = 0.3  # how much a pair's likeness suffers from being below its rows' best
_AT_ONCE = 500_000  # pairs, which bounds memory
_MOST_STEPS, _SETTLED = 50, 1e-3


class Examples(NamedTuple):
    """Pairs that are taken to match, or not to, and how much each counts."""

    pairs: Pairs
    match: bool
    weights: Any = 1.0

    def sample(self) -> tuple[Pairs, Scores, Scores]:
        """Return few enough pairs, their labels, and weights that stand for all."""
        size = len(self.pairs.one)
        chosen = np.sort(np.random.default_rng(0).permutation(size)[:_MOST_EXAMPLES])
        weights = np.broadcast_to(self.weights, size)[chosen] * (size / max(len(chosen), 1))
        return self.pairs.take(chosen), np.full(len(chosen), float(self.match)), weights


class Model:
    def __init__(self, evidence: Evidence, *examples: Examples) -> None:
        pairs, labels, weights = zip(*(each.sample() for each in examples), strict=True)
        both = Pairs(*map(np.concatenate, zip(*pairs, strict=True)))
        self._evidence = evidence
        self._columns, values, self._agrees = zip(*evidence.features(both), strict=True)
        matches = sum(len(each.pairs.one) for each in examples if each.match)
        others = sum(len(each.pairs.one) for each in examples) - matches
        scaled = np.concatenate(weights) / max(matches / _MOST_MATCHES, 1)
        known = min(matches, others)
        self.trust: float = known / (known + _GUESS_MATCHES)
        design = np.column_stack([*values, np.ones(len(scaled))])
        self._weights = _fit(
            design, np.concatenate(labels), scaled, np.array([*self._agrees, False])
        )

    def log_odds(self, pairs: Pairs) -> Scores:
        odds = np.full(len(pairs.one), self._weights[-1])
        for at in range(0, len(odds), _AT_ONCE):
            some, out = pairs.take(slice(at, at + _AT_ONCE)), odds[at : at + _AT_ONCE]
            for weight, feature in zip(self._weights, self._evidence.features(some), strict=False):
                out += weight * feature.values
            guess = _GUESS_SLOPE * (self._evidence.likeness(some) - 0.5)
            out += (1 - self.trust) * (guess - out)
        return odds

    def column_weights(self) -> dict[Hashable, float]:
        """Return by how much each column moves the log odds, from unlike cells to equal ones."""
        columns = self._evidence.columns
        information = sum(column.information for column in columns) or 1
        found = {
            c.name: (1 - self.trust) * _GUESS_SLOPE * c.information / information for c in columns
        }
        for name, agrees, weight in zip(self._columns, self._agrees, self._weights, strict=False):
            if agrees and name in found:
                found[name] += self.trust * weight
        return {name: round(float(weight), 2) for name, weight in found.items()}


def by_likeness(evidence: Evidence, pairs: Pairs) -> Model:
    """Learn from the pairs that are plainly alike or unlike, however many copies a row has."""
    evidence = evidence.discounted_by(_plain_examples(evidence, pairs)[0].pairs)
    return Model(evidence, *_plain_examples(evidence, pairs))


def _plain_examples(evidence: Evidence, pairs: Pairs) -> list[Examples]:
    likeness, best = evidence.likeness(pairs), np.zeros(evidence.rows)
    np.maximum.at(best, np.concatenate(pairs), np.tile(likeness, 2))
    likeness -= _BEHIND * ((best[pairs.one] + best[pairs.other]) / 2 - likeness)
    return [
        Examples(pairs.take(likeness > _ALIKE), True),
        Examples(pairs.take(likeness < _UNLIKE), False),
    ]


def probability(log_odds: Scores) -> Scores:
    return np.exp(-np.logaddexp(0, -log_odds))


def _fit(design: Scores, labels: Scores, weights: Scores, rising: NDArray[np.bool_]) -> Scores:
    """Find the coefficients by projected Newton steps. The ``rising`` ones stay at least 0."""
    penalty = np.append(np.full(len(rising) - 1, _PENALTY), 1e-3)  # the last is the intercept

    def loss(at: Scores) -> float:
        odds = design @ at
        return float(weights @ (np.logaddexp(0, odds) - labels * odds) + penalty @ at**2 / 2)

    fitted = np.zeros(len(rising))
    for _ in range(_MOST_STEPS):
        chances = probability(design @ fitted)
        slope = (weights * (labels - chances)) @ design - penalty * fitted
        curvature = (design.T * (weights * chances * (1 - chances))) @ design + np.diag(penalty)
        free, step = ~rising | (fitted > _SETTLED) | (slope > 0), np.zeros(len(rising))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        before, lowest = fitted, loss(fitted)
        while abs(step).max() > _SETTLED:
            tried = np.where(rising, np.maximum(fitted + step, 0), fitted + step)
            if loss(tried) < lowest:
                fitted = tried
                break
            step /= 2
        if fitted is before:
            break
    return fitted.round(3)  # BLAS's last bits depend on its threads
