"""Where the marks of the overview's charts stand."""

import pytest

from kbengine.render.html import charts
from kbengine.results import Cluster
from kbengine.results.overview import MapPoint


def test_points_fill_the_map():
    placed = charts.spread([MapPoint(0, 1, 0.4, 0.45), MapPoint(1, 1, 0.6, 0.55)])
    assert [(point.x, point.y) for point in placed] == [(3, 4), (97, 96)]
    (alone,) = charts.spread([MapPoint(0, 1, 0.2, 0.9)])
    assert (alone.x, alone.y) == (50, 50)


def test_close_neighbours_and_those_at_the_edge_all_get_their_labels():
    places = (3, 4), (97, 96), (50, 50), (54, 50), (52, 54)
    points = [MapPoint(at, at, x, y) for at, (x, y) in enumerate(places, 1)]
    label = "Floods and river embankments"
    found = charts.badges([Cluster(point.cluster, label, (point.id,)) for point in points], points)
    assert [" ".join(line for line, _, _ in badge.lines) for badge in found] == [label] * len(places)


@pytest.mark.parametrize(("count", "shown"), [(1, 1), (10, 10), (100, 10)])
def test_ticks_are_as_many_as_fit(count, shown):
    assert len(charts.ticks([str(1900 + at) for at in range(count)])) == pytest.approx(shown, rel=0.2)
