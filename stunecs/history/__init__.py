"""Snapshots, forks and saves. They know the ECS and what classes declare, and nothing else."""

from .container import SaveError
from .snapshots import Snapshot

__all__ = ["SaveError", "Snapshot"]
