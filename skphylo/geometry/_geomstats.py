"""The one place that imports geomstats, which would otherwise change the user's logging."""

import logging

_logger = logging.getLogger()
_level, _handlers = _logger.level, _logger.handlers[:]
try:
    from geomstats.geometry.manifold import Manifold
    from geomstats.geometry.quotient_metric import QuotientMetric
    from geomstats.geometry.riemannian_metric import RiemannianMetric
finally:
    _logger.setLevel(_level)
    _logger.handlers[:] = _handlers

__all__ = ["Manifold", "QuotientMetric", "RiemannianMetric"]
