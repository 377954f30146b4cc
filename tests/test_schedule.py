from itertools import permutations

import esper

from stunecs import Circle, Collider, Mass, Position, Stage, World
from stunecs.ecs.declarations import NAMES, is_built_in
from stunecs.schedule import SCHEDULE


def test_the_schedule_has_every_built_in_processor_in_order_and_without_ties():
    entries = [one for one in SCHEDULE if not isinstance(one, int)]
    kinds = [one[1] if isinstance(one, tuple) else one for one in entries]
    priorities = [
        one[0] if isinstance(one, tuple) else getattr(one, "priority", one) for one in SCHEDULE
    ]
    assert priorities == sorted(set(priorities), reverse=True)
    assert set(Stage) <= set(priorities)
    for kind in filter(is_built_in, NAMES):
        if isinstance(kind, type) and issubclass(kind, esper.Processor):
            assert issubclass(kind, tuple(kinds)), kind


def test_the_order_of_first_use_decides_nothing():
    def play(order):
        with World() as world:
            log, ball = [], world.spawn(Position(0, 0), Mass(1), Collider(Circle(1)))
            world.spawn(Position(0, -2), Collider(Circle(1)))
            uses = [
                lambda: world.on_collision(ball, begin=lambda *_: log.append("handler")),
                lambda: world.after(0, lambda _: log.append("timer")),
                lambda: world.tween(ball, Mass, 0, value=2, then=lambda _: log.append("tween")),
                lambda: world.add_processor(lambda *_: log.append("late"), Stage.LATE),
            ]
            for index in order:
                uses[index]()
            world.step()
            return log

    for order in permutations(range(4)):
        assert play(order) == ["handler", "timer", "tween", "late"]
