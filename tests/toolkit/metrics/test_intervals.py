import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from toolkit.metrics.intervals import Estimate, estimate, mean, share


def test_the_interval_of_a_mean_matches_the_bootstrap_of_scipy():
    values = np.random.default_rng(1).normal(size=400)
    oracle = stats.bootstrap(
        [values], np.mean, n_resamples=4000, method="percentile", random_state=0
    )

    found = mean(values, np.arange(400))

    assert (found.low, found.high) == pytest.approx(oracle.confidence_interval, abs=0.012)


def test_more_photos_of_the_same_lesions_make_no_interval_narrower():
    values, lesions = np.random.default_rng(1).normal(size=30), np.arange(30)

    for figure, data in ((mean, values), (share, values > 1)):
        once, often = figure(data, lesions), figure(data.repeat(9), lesions.repeat(9))
        assert (often.low, often.high) == pytest.approx((once.low, once.high))


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_a_share_spans_the_exact_binomial_interval(hits):
    exact = stats.binomtest(sum(hits), len(hits)).proportion_ci()

    found = share(np.array(hits), np.arange(len(hits)))

    assert 0 <= found.low <= exact.low + 1e-9
    assert exact.high - 1e-9 <= found.high <= 1


def test_no_misses_among_ten_lesions_leaves_room_for_three():
    found = share(np.zeros(10, bool), np.arange(10))

    assert (found.value, found.low, found.high) == pytest.approx((0, 0, 0.3085), abs=1e-4)


def test_resamples_that_all_agree_claim_no_certainty():
    def perfect(weights):
        return np.ones(len(weights))

    assert estimate(perfect, np.arange(20), trials=10).low == pytest.approx(0.6915, abs=1e-4)
    assert estimate(perfect, np.arange(20)) == Estimate(value=1)


def test_an_undefined_figure_is_none():
    assert estimate(lambda weights: 0 * weights[:, 0] / 0, np.arange(3)) == Estimate()
    assert mean(np.zeros(0), np.arange(0)) == Estimate()
    assert share(np.zeros(0, bool), np.arange(0)).value is None
