"""Snapshots, forks, saves and replays."""

from ..play.replays import DivergenceError, replay
from .container import SaveError
from .snapshots import Snapshot

__all__ = ["DivergenceError", "SaveError", "Snapshot", "replay"]
