"""Shapes, colliders, contacts, joints and queries."""

__all__: list[str] = []
