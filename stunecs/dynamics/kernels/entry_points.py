"""The kernels that Python calls."""

from ..step import BUNDLES as BUNDLES
from .semi_implicit import semi_implicit

__all__ = ["semi_implicit"]
