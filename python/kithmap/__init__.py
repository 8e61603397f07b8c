"""Clusters, embeds and maps graphs whose nodes have attributes."""

from kithmap._base import not_fitted_error
from kithmap._core import KithmapError, __version__
from kithmap._estimators import Cluster, Embed, Map, load

__all__ = ["Cluster", "Embed", "KithmapError", "Map", "NotFittedError", "__version__", "load"]

NotFittedError: type[Exception]


def __getattr__(name: str) -> type[Exception]:
    if name == "NotFittedError":
        return not_fitted_error()
    raise AttributeError(f"module 'kithmap' has no attribute {name!r}")
