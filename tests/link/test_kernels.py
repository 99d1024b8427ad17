"""The competition agrees with its twin, and the fit with SciPy's optimiser."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from tfidf_c._link.model import fitted
from tfidf_c._native.competition import Contest
from tfidf_c.reference import competition


def contest(pairs):
    return Contest(*(np.array([pair[side] for pair in pairs], np.uint32) for side in (0, 1)), 10)


@given(
    st.dictionaries(
        st.sampled_from([(a, b) for b in range(6) for a in range(b)]), st.integers(-1, 4)
    )
)
def test_leads_are_over_each_rows_best_other_pair(scored):
    pairs, scores = list(scored), np.array(list(scored.values()), float)
    assert contest(pairs).leads(scores).tolist() == competition.leads(pairs, scores)


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 4), st.integers(5, 9)), st.floats(0.01, 100), max_size=9
    ),
    st.sampled_from([None, 0, 1]),
)
def test_chances_are_exact_where_the_pairs_form_no_cycle(weighed, free_side):
    pairs, trees = [], list(range(10))
    for one, other in weighed:
        if trees[one] != trees[other]:
            pairs.append((one, other))
            trees = [trees[one] if tree == trees[other] else tree for tree in trees]
    odds, room = np.array([weighed[pair] for pair in pairs]), np.ones((2, len(pairs)))
    repeats = np.array([free_side == 0, free_side == 1], float)
    for _ in range(10):
        chances, totals = contest(pairs).play(odds, 3, repeats, room)
    expected = competition.chances(pairs, 3 * odds, free_side)
    assert chances.tolist() == pytest.approx(expected)
    by_row = [
        sum(c for c, pair in zip(expected, pairs, strict=True) if row in pair) for row in range(10)
    ]
    assert totals.tolist() == pytest.approx(by_row)


@pytest.mark.parametrize("seed", range(5))
def test_the_fit_finds_the_least_loss_within_its_bounds(seed):
    chance = np.random.default_rng(seed)
    design, rising = chance.random((300, 6)), np.arange(6) < 4
    labels = design @ [4, -3, 2, 0, -3, 1] + chance.logistic(size=300) > 0
    yes, no = chance.random((2, 300)) * [labels, ~labels]
    guess, penalty = np.array([0.0, 0, 0, 2, 0, 0]), chance.random(6) + 0.1

    def loss(at):
        missed = yes @ np.log1p(np.exp(-design @ at)) + no @ np.log1p(np.exp(design @ at))
        return missed + penalty @ (at - guess) ** 2 / 2

    best = minimize(loss, guess, bounds=[(0 if each else None, None) for each in rising]).x
    assert fitted(design, yes, no, rising, guess, penalty) == pytest.approx(best, abs=0.02)
