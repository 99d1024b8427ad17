"""A logistic model of which pairs match, fitted to the pairs that are clear without one."""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from tfidf_c._link.evidence import Evidence, Pairs
from tfidf_c._native.competition import Contest
from tfidf_c._native.join import Scores

# Without examples, the log odds rise so fast with likeness, from evens at a half. The fit is drawn
# to this guess by a penalty on the squared differences: of a feature's weight, the slope and the
# intercept. Tiny tables raise the penalties, so that the guess decides for them.
_GUESS_SLOPE, _PENALTIES = 16, (0.25, 0.02, 0.01)
# Where likeness has chosen the examples: how many matches the guess is worth, and how many times
# the features' penalty is raised, since such examples are too easy to tell apart.
_GUESS_MATCHES, _GUESSED_PENALTY = 10, 4
_MOST_MATCHES = 1500  # more count as this many, so that the penalty tells at any size
_MOST_EXAMPLES = 20_000
_ALIKE, _UNLIKE = 0.55, 0.33  # in likeness: the pairs that are taken to match, and not to
_BEHIND = 0.3  # how much a pair's likeness suffers from being below its rows' best
_AT_ONCE = 500_000  # pairs, which bounds memory
_MOST_STEPS, _SETTLED = 50, 5e-3
_CONTRAST_PENALTY = 0.001  # for each example


class Examples:
    """The features of a sample of some pairs. It favours the alike ones, which tell the most."""

    def __init__(self, evidence: Evidence, pairs: Pairs, scores: Scores) -> None:
        odds = np.maximum(scores, 0) ** 2
        chances = np.minimum(odds * _MOST_EXAMPLES / (odds.sum() + 1e-9), 1)
        self._chosen = np.flatnonzero(np.random.default_rng(0).random(len(odds)) < chances)
        self._scales: Scores = 1 / chances[self._chosen]
        features = evidence.features(pairs.take(self._chosen))
        self.design = np.column_stack([feature.values for feature in features])

    def standing_for(self, weights: Scores) -> Scores:
        """Return the sample's weights, given those of all the pairs."""
        return np.take(weights, self._chosen) * self._scales


class PairModel:
    """It starts as the guess. With ``guessed``, likeness keeps just that share of its slope."""

    def __init__(self, evidence: Evidence, guessed: float | None = None) -> None:
        self._evidence, none = evidence, np.empty(0, np.uint32)
        self._columns, _, self._agrees = zip(*evidence.features(Pairs(none, none)), strict=True)
        others = len(self._columns) - 2  # the last two are the likeness and a constant
        self._weights = self._guess = np.array([0.0] * others + [_GUESS_SLOPE, 0])
        self._penalty = np.repeat(_PENALTIES, [others, 1, 1]) / evidence.trust
        if guessed is not None:
            self._penalty[:-2] *= _GUESSED_PENALTY
            self._guess[-2], self._penalty[-2] = guessed * _GUESS_SLOPE, 1e9

    def fit(self, *lessons: tuple[Examples, Scores, Scores]) -> None:
        """Learn from examples, by how much each of their pairs counts as a match and as none."""
        design = np.concatenate([examples.design for examples, _, _ in lessons])
        yes = np.concatenate([examples.standing_for(weights) for examples, weights, _ in lessons])
        no = np.concatenate([examples.standing_for(weights) for examples, _, weights in lessons])
        penalty = self._penalty * max(yes.sum() / _MOST_MATCHES, 1)
        self._weights = fitted(design, yes, no, np.array(self._agrees), self._guess, penalty)

    @classmethod
    def contrasting(cls, evidence: Evidence, *two: tuple[Examples, Scores]) -> PairModel:
        """Return the odds that a pair is of the first kind and not the second, by any sign."""
        model, design = cls(evidence), np.concatenate([examples.design for examples, _ in two])
        one, other = (examples.standing_for(weights) for examples, weights in two)
        yes, no = np.append(one, 0 * other), np.append(0 * one, other)
        none = np.zeros(design.shape[1])
        penalty = none + _CONTRAST_PENALTY * max(one.sum(), other.sum(), 100)
        penalty[-1] = _PENALTIES[-1]
        model._weights = fitted(design, yes, no, none > 0, none, penalty)
        return model

    def expected(self, examples: Examples, weights: Scores) -> float:
        """Return how many of some weighted pairs would pass for matches."""
        return float(examples.standing_for(weights) @ probability(examples.design @ self._weights))

    def log_odds(self, pairs: Pairs) -> Scores:
        odds = np.zeros(len(pairs.one))
        for at in range(0, len(odds), _AT_ONCE):
            some, out = pairs.take(slice(at, at + _AT_ONCE)), odds[at : at + _AT_ONCE]
            for weight, feature in zip(self._weights, self._evidence.features(some), strict=True):
                out += weight * feature.values
        return odds

    def column_weights(self) -> dict[Hashable, float]:
        """Return by how much each column moves the log odds, from unlike cells to equal ones."""
        columns = self._evidence.columns
        information = sum(column.information for column in columns) or 1
        found = {c.name: self._weights[-2] * c.information / information for c in columns}
        for name, agrees, weight in zip(
            self._columns, self._agrees, self._weights[:-2], strict=False
        ):
            if agrees and name in found:
                found[name] += weight
        return {name: round(float(weight), 2) for name, weight in found.items()}


def by_likeness(evidence: Evidence, pairs: Pairs) -> tuple[PairModel, int]:
    """Learn from the pairs that are plainly alike or unlike, however many copies a row has.

    Also return how many are alike.
    """
    evidence = evidence.discounted_by(pairs.take(_standing(evidence, pairs) > _ALIKE))
    standing = _standing(evidence, pairs)
    alike, unlike = standing > _ALIKE, standing < _UNLIKE
    # Likeness chose the examples, so a model that may use it would learn nothing else.
    model = PairModel(evidence, _GUESS_MATCHES / (min(alike.sum(), unlike.sum()) + _GUESS_MATCHES))
    examples = Examples(evidence, pairs, np.maximum(standing, _UNLIKE / 2) * (alike | unlike))
    model.fit((examples, alike.astype(float), unlike.astype(float)))
    return model, alike.sum()


def _standing(evidence: Evidence, pairs: Pairs) -> Scores:
    likeness = evidence.likeness(pairs)
    alike = likeness > _ALIKE
    likeness *= 1 - reduce(np.maximum, (c.variation(pairs, alike) for c in evidence.columns))
    leads = Contest(*pairs, evidence.rows).leads(likeness)
    likeness += _BEHIND * np.minimum(leads, 0).mean(axis=0)
    return likeness


def probability(log_odds: Scores) -> Scores:
    return np.exp(-np.logaddexp(0, -log_odds))


def fitted(
    design: Scores,
    yes: Scores,
    no: Scores,
    rising: NDArray[np.bool_],
    guess: Scores,
    penalty: Scores,
) -> Scores:
    """Find the coefficients by projected Newton steps. The ``rising`` ones stay at least 0."""
    both = yes + no

    def loss(at: Scores) -> float:
        odds = design @ at
        return float(both @ np.logaddexp(0, odds) - yes @ odds + penalty @ (at - guess) ** 2 / 2)

    best, lowest = guess, loss(guess)
    for _ in range(_MOST_STEPS):
        chances = probability(design @ best)
        slope = (yes - both * chances) @ design - penalty * (best - guess)
        curvature = (design.T * (both * chances * (1 - chances))) @ design + np.diag(penalty)
        free, step = ~rising | (best > _SETTLED) | (slope > 0), np.zeros(len(rising))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        while abs(step).max() > _SETTLED:
            tried = np.where(rising, np.maximum(best + step, 0), best + step)
            if (lost := loss(tried)) < lowest:
                best, lowest = tried, lost
                break
            step /= 2
        else:
            break
    return best.round(3)  # BLAS's last bits depend on its threads
