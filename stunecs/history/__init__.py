"""Snapshots, forks, saves and replays."""

from .files import SaveError
from .replays import DivergenceError, replay
from .snapshots import Snapshot

__all__ = ["DivergenceError", "SaveError", "Snapshot", "replay"]
