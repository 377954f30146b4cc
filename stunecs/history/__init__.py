"""Snapshots, forks, saves and replays."""

from .snapshots import Snapshot

__all__ = ["Snapshot"]
