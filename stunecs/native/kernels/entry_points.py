"""What Python calls."""

from .calling import call_kernel

__all__ = ["call_kernel"]
