"""Lay clusters out as islands. Like clusters lie near each other, as do like documents on an island."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from kbindex.util.arrays import Array, unit_rows

_LAND = 0.3  # the islands' area, beside that of the disc that they start in
_STRAIT = 0.08
_STEPS = 300


def islands(vectors: Array, groups: Array, is_outlier: Array) -> Array:
    """A place in the unit square for each vector. An outlier lies off the shore of its nearest group."""
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    radii = np.sqrt(_LAND * np.array(list(map(len, members))) / len(groups))
    centres = _apart(_plane(unit_rows(np.array([vectors[each].mean(axis=0) for each in members]))), radii)
    places = np.zeros((len(groups), 2))
    for own, centre, radius in zip(members, centres, radii, strict=True):
        local = _plane(vectors[own])
        # Distances and bearings are partly evened out, or a few odd documents would squeeze the rest.
        reach = np.sqrt(_ranks(np.hypot(*local.T)))
        bearing = np.arctan2(local[:, 1], local[:, 0])
        bearing = 0.3 * bearing + 0.7 * np.pi * (2 * _ranks(bearing) - 1)
        reach = np.where(is_outlier[own], radius + _STRAIT * (0.2 + 0.3 * reach), radius * reach)
        places[own] = centre + reach[:, None] * np.column_stack([np.cos(bearing), np.sin(bearing)])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return np.asarray(0.5 + 0.48 * places / max(np.abs(places).max(), 1e-9))


def _ranks(values: Array) -> Array:
    return np.asarray((values.argsort(kind="stable").argsort() + 0.5) / len(values))


def _plane(vectors: Array) -> Array:
    """The two principal components, within the unit disc. A little noise parts equal vectors."""

    left, sizes, _ = randomized_svd(vectors - vectors.mean(axis=0), 2, random_state=0)
    plane = np.random.default_rng(0).normal(0, 1e-4, (len(vectors), 2))
    plane[:, : len(sizes)] += left * sizes
    return np.asarray(plane / np.hypot(*plane.T).max())


def _apart(centres: Array, radii: Array) -> Array:
    """Draw discs towards the middle, less and less, while pushing apart those that overlap."""
    wanted = radii[:, None] + radii + _STRAIT
    steps = _STEPS if len(radii) <= 100 else _STEPS // 10
    for step in range(steps):
        centres *= 1 - 0.02 * max(1 - 1.5 * step / steps, 0)
        offsets = centres[:, None] - centres
        distances = np.hypot(offsets[..., 0], offsets[..., 1]).clip(1e-9)
        centres += 0.3 * (offsets * ((wanted - distances).clip(0) / distances)[..., None]).sum(axis=1)
    return centres
