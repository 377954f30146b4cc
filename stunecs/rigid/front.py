"""The rigid-body half of `World`."""

from ..dynamics.front import DynamicsWorld


class RigidWorld(DynamicsWorld):
    """Adds contacts, joints and spatial queries."""
