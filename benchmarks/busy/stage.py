"""Builds a scene in one engine, and remembers enough to measure its errors."""

import cmath
from collections.abc import Callable
from typing import Any

from ..engines import FREE, Body, Drive, Engine, Pymunk
from .springs import Spring, add_sprung_hinge


class Stage:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.before_step: Callable[[], None] = lambda: None
        """A peer's forces, which are applied in Python and left out of its time."""
        self.is_inside: Callable[[complex], bool] = lambda at: True
        self.moving: list[tuple[Any, Body]] = []
        self._hinges: list[tuple[Any, complex, Any, complex]] = []

    def add(self, body: Body) -> Any:
        handle = self.engine.add(body)
        if body.mass:
            self.moving.append((handle, body))
        return handle

    def hinge(
        self, a: Any, b: Any, at: complex, drive: Drive = FREE, spring: Spring | None = None
    ) -> None:
        """Neither body may be turned yet."""
        if spring:
            ends = [next(one for one in reversed(self.moving) if one[0] is end) for end in (a, b)]
            add_sprung_hinge(self.engine, ends, at, drive, spring)
        else:
            self.engine.hinge(a, b, at, drive)
        self._hinges.append((a, at - self.engine.position(a), b, at - self.engine.position(b)))

    def point(self, body: Any, arm: complex) -> complex:
        return self.engine.position(body) + arm * cmath.rect(1, self.engine.angle(body))

    def widest_joint(self) -> float:
        gaps = (self.point(a, on_a) - self.point(b, on_b) for a, on_a, b, on_b in self._hinges)
        return max(map(abs, gaps), default=0.0)

    def escaped(self) -> int:
        return sum(not self.is_inside(self.engine.position(body)) for body, _ in self.moving)

    def overlap(self) -> float:
        """The depth that a hundredth of the overlapping pairs exceed, by pymunk's geometry."""
        judge = Pymunk()
        for handle, body in self.moving:
            at = self.engine.position(handle)
            judge.add(body._replace(x=at.real, y=at.imag, angle=self.engine.angle(handle)))
        depths = sorted(
            -min(point.distance for point in found.contact_point_set.points)
            for shape in judge.world.shapes
            for found in judge.world.shape_query(shape)
            if found.shape.body is not shape.body and found.contact_point_set.points
        )
        return depths[len(depths) * 99 // 100] if depths else 0.0
