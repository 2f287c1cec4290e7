"""The alarms and the estimate of missed cancers, on simulated programmes.

DERMSCREEN_YEARS repeats the quiet years and the soft lenses more often, and `-s` prints the counts.
"""

import os

import numpy as np
import pytest
from scipy.stats import binomtest

from toolkit.labels import Risk
from toolkit.programme.alarms import drift_alarms, missed_alarms
from toolkit.programme.missed import missed_cancers
from toolkit.programme.shifts import find_shifts

YEARS = int(os.environ.get("DERMSCREEN_YEARS", "20"))


@pytest.fixture
def visits(lesion):
    """Make lesions on the given days. A patient has up to three, which all fare alike."""

    def made(random, days, retakes=0.01, unfamiliar=0.025, referrals=0.35, most=3, **details):
        lesions = []
        for day in days:
            decision, reasons, concern = "accept", (), random.beta(1, 40)
            if random.random() < retakes:
                decision, reasons = "retake", ("blur",)
            elif random.random() < unfamiliar:
                decision, reasons = "refer", ("unfamiliar_picture",)
            elif random.random() < referrals:
                decision, reasons, concern = "refer", ("high_entropy",), random.beta(1, 2)
            own = details | {"patient": random.bytes(8).hex()}
            count = random.integers(1, most + 1)
            lesions += [
                lesion(random, day, decision, reasons, concern, **own) for _ in range(count)
            ]
        return lesions

    return made


def test_at_most_5_percent_of_quiet_years_have_an_alarm(visits):
    """Six clinics of three workers, who differ from each other but don't change.

    An alarm stays once raised, so one look at the year's end stands for a look after every visit.
    """
    alarmed = 0
    for year in range(YEARS):
        random, lesions = np.random.default_rng(year), []
        for clinic in "ABCDEF":
            referrals = random.uniform(0.2, 0.6)
            for worker in "xyz":
                rates = *random.uniform(0.005, 0.1, 2), referrals + random.uniform(-0.1, 0.1)
                days = random.integers(365, size=150)
                lesions += visits(random, days, *rates, clinic=clinic, health_worker=worker)
        alarmed += any(drift_alarms(lesions))
    print(f"{alarmed} of {YEARS} quiet years had an alarm")

    assert alarmed <= 0.05 * YEARS


@pytest.mark.parametrize("quiet", [0, 500])
def test_a_soft_lens_is_caught_within_100_photos(visits, quiet):
    """Retakes go from 1% to 39% at the last of six clinics, which has the least error budget."""
    caught = 0
    for year in range(YEARS):
        random = np.random.default_rng(year)
        lesions = [x for clinic in "ABCDE" for x in visits(random, [-1], clinic=clinic)]
        lesions += visits(random, np.arange(quiet) // 3, clinic="F")
        lesions += visits(random, 181 + np.arange(100) // 4, 0.39, most=1, clinic="F")
        found = [(x.signal, x.clinic, x.period[-10:-3]) for x in drift_alarms(lesions)]
        caught += found == [("retakes", "F", "2027-07")]
    print(f"{caught} of {YEARS} soft lenses were caught, after {quiet} quiet visits")

    assert caught >= 0.95 * YEARS


def test_a_fall_in_referrals_is_an_alarm_and_a_fall_in_retakes_is_none(visits):
    random = np.random.default_rng(0)
    before = visits(random, range(300), retakes=0.09, referrals=0.5)
    after = visits(random, range(300, 600), retakes=0, referrals=0.1)

    found = {alarm.signal: alarm for alarm in drift_alarms(before + after)}

    assert found.keys() <= {"referrals", "concern"}
    assert "fell" in found["referrals"].finding
    assert found["referrals"].ongoing


@pytest.mark.parametrize(("share", "limit"), [(0.1, 0.1), (0.02, 0.1), (0.5, None)])
def test_one_series_keeps_its_error_budget_over_every_look(share, limit):
    series = np.random.default_rng(0).random((200, 400)) < share

    raised = sum(any(find_shifts(values.astype(float), 0.2, limit)) for values in series)

    assert raised <= 0.2 * len(series)


def test_each_episode_is_found_with_its_extent():
    values = np.zeros(900)
    values[203:260] = values[700:] = 1

    found = [(x.start, x.end, x.ongoing) for x in find_shifts(values, 0.001, 0.1)]

    assert found == [(203, 260, False), (700, 900, True)]


@pytest.fixture
def programme(lesion):
    """Make 1,200 lesions with 300 cancers, and give the outcomes that would come to light."""
    random = np.random.default_rng(0)
    pools = [[lesion(random, decision=x) for _ in range(1200)] for x in ("refer", "accept")]

    def made(seed, miss_rate, returning=0):
        random, lesions, risks = np.random.default_rng(seed), [], {}
        for number in range(1200):
            cancer = number % 4 == 0
            cleared = random.random() < (miss_rate if cancer else 0.7)
            # Half were triaged with a larger audit.
            one = pools[cleared][number].drawn(0.1 if number < 600 else 0.3, seed)
            lesions.append(one)
            if not cleared or one.audit or (cancer and random.random() < returning):
                risks[one.id] = Risk.MALIGNANT if cancer else Risk.BENIGN
        return lesions, risks

    return made


def test_the_estimate_of_missed_cancers_is_fair_and_its_interval_holds(programme):
    found = [missed_cancers(*programme(seed, 0.2)) for seed in range(60)]

    assert np.mean([x.share.value for x in found]) == pytest.approx(0.2, abs=0.02)
    assert np.mean([x.share.low <= 0.2 <= x.share.high for x in found]) >= 0.9


def test_with_every_outcome_the_interval_is_the_exact_one(programme):
    lesions, risks = programme(0, 0.1, returning=1)

    found = missed_cancers(lesions, {x.id: risks.get(x.id, Risk.BENIGN) for x in lesions})

    exact = binomtest(found.known, 300).proportion_ci()
    assert (found.share.low, found.share.high) == pytest.approx(tuple(exact))


@pytest.mark.parametrize(("miss_rate", "fewest", "most"), [(0.05, 0, 0), (0.3, 18, 20)])
def test_missed_cancers_raise_an_alarm_only_past_the_bound(programme, miss_rate, fewest, most):
    """Patients who come back with a cleared cancer must not pass for the audit's sample."""
    years = (programme(seed, miss_rate, returning=0.5) for seed in range(20))

    raised = sum(any(missed_alarms(x, missed_cancers(x, risks))) for x, risks in years)

    assert fewest <= raised <= most
