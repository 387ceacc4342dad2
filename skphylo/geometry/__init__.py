"""Landmark shapes, and statistics in the tangent spaces of geomstats manifolds."""

from typing import Any

from skphylo.geometry._landmarks import as_shapes, coordinate_names, landmark_columns
from skphylo.geometry._mean import frechet_mean
from skphylo.geometry._procrustes import align_shapes, centroid_size, consensus_shape
from skphylo.geometry._tangent import TangentSpace, check_points, orthonormal_bases, project

__all__ = [
    "LandmarkManifold",
    "TangentSpace",
    "align_shapes",
    "as_shapes",
    "centroid_size",
    "check_points",
    "consensus_shape",
    "coordinate_names",
    "frechet_mean",
    "landmark_columns",
    "orthonormal_bases",
    "project",
]


def __getattr__(name: str) -> Any:
    if name != "LandmarkManifold":  # the one name that needs geomstats, which is slow to import
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from skphylo.geometry._lddmm import LandmarkManifold

    return LandmarkManifold
