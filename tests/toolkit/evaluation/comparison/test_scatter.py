from itertools import combinations

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from toolkit.evaluation.page.scatter import Point, scatter

COSTS = st.sampled_from([0.3, 17.0, 17.2, 90.0]) | st.floats(0.01, 5000)
VALUES = st.sampled_from([0.0, 0.95, 0.951, 1.0]) | st.floats(0, 1)


@settings(max_examples=15)
@given(st.lists(st.tuples(COSTS, VALUES), min_size=1, max_size=16), st.sampled_from([0, 0.02]))
@example([(17.0, 1.0)] * 16, 0.02)
def test_numbers_stay_in_the_frame_and_clear_of_each_other_and_the_dots(places, margin):
    points = [
        Point(number, "", cost, value, max(value - margin, 0), min(value + margin, 1))
        for number, (cost, value) in enumerate(places, start=1)
    ]
    chart = scatter("", "", points)

    for one, other in combinations((mark.label for mark in chart.marks), 2):
        assert (
            abs(one[0] - other[0]) >= (15 if len(points) > 9 else 8) or abs(one[1] - other[1]) > 10
        )
    for mark in chart.marks:
        assert all(max(abs(x.x - mark.label[0]), abs(x.y - mark.label[1])) > 8 for x in chart.marks)
        for x, y in (mark.label, (mark.x, mark.top), (mark.x, mark.bottom)):
            assert chart.frame.left <= x <= chart.frame.right
            assert chart.frame.top <= y <= chart.frame.bottom
    assert len(chart.columns) >= 2
    assert len(set(chart.rows.values())) == len(chart.rows) >= 2


def test_points_lie_at_their_ticks_and_equal_ratios_lie_equally_far_apart():
    points = [Point(n, "", cost, 0.9, 0.8, 1) for n, cost in enumerate((1, 10, 100), start=1)]

    chart = scatter("", "", points)

    small, middle, large = chart.marks
    assert [chart.columns[mark.x] for mark in chart.marks] == ["1", "10", "100"]
    assert [chart.rows[y] for y in (small.bottom, small.y, small.top)] == ["0.80", "0.90", "1.00"]
    assert large.x - middle.x == pytest.approx(middle.x - small.x, abs=0.2)
