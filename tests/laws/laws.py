"""Laws that any scene must keep, so that none needs a stored answer. Each takes `Dice`."""

import cmath
import math
from dataclasses import replace

import numpy as np

import stunecs as s

from .building import Built, Frame
from .scenes import (
    DRIVEN_JOINTS,
    FIELDS,
    INNER_FORCES,
    JOINTS,
    OTHER_FORCES,
    ROOM,
    SOLIDS,
)

ALL_FORCES, ALL_JOINTS = INNER_FORCES + FIELDS + OTHER_FORCES, JOINTS + DRIVEN_JOINTS
_SHORT = 0.4  # seconds, before chaos has had time


def energy_range(world, seconds):
    """The least and the most that the energy has changed by, over the most kinetic energy.

    A stored velocity lags its position by up to a step, so one step's work is not counted.
    """
    energies = [world.energy()]
    for _ in range(round(seconds / world.dt)):
        world.step()
        energies.append(world.energy())
    changes = np.array([energy.total - energies[0].total for energy in energies])
    work = np.abs(np.diff([energy.potential for energy in energies])).max()
    most = max(energy.kinetic for energy in energies)
    return min(changes.min() + work, 0) / most, max(changes.max() - work, 0) / most


def conservation(dice):
    """In empty space momentum and angular momentum are kept, and energy is not made."""
    scene = dice.scene(forces=INNER_FORCES, joints=JOINTS)
    with Built(scene) as world:
        momentum, angular = world.momentum(), world.angular_momentum()
        mass = sum(body.mass for body in scene.bodies)
        usual = math.sqrt(2 * mass * world.energy().kinetic)
        _, gain = energy_range(world, 1)
        assert (world.momentum() - momentum).length < 1e-9 * usual, "momentum"
        turned = abs(world.angular_momentum() - angular) / (usual * 2 * world.k)
        assert turned < 0.02, f"angular momentum {turned:.3g}"
        assert gain < 0.02, f"energy gained {gain:.3g}"


def elasticity(dice):
    """Without friction and with a restitution of 1, energy is kept."""
    scene = dice.scene(forces=INNER_FORCES + FIELDS, walls=dice.random() < 0.7)
    with Built(replace(scene, friction=0, restitution=1)) as world:
        loss, gain = energy_range(world, 1)
        assert gain < 0.02, f"energy gained {gain:.3g}"
        assert loss > -0.02, f"energy lost {loss:.3g}"


def no_gain(dice):
    """With walls, joints and friction, energy can only be lost."""
    with Built(dice.scene(forces=INNER_FORCES + FIELDS, joints=JOINTS, walls=True)) as world:
        _, gain = energy_range(world, 1.5)
        assert gain < 0.02, f"energy gained {gain:.3g}"


def _outcome(scene, frame=None, dt=1 / 60):
    """Two points of each body, after a short time."""
    with Built(scene, frame, dt) as world:
        world.run(_SHORT)
        poses = map(world.seen, world.bodies)
        return np.array([(at, at + cmath.rect(0.3, angle)) for at, angle in poses])


def _require_alike(scene, other, frame, what):
    """To 1 cm, or up to 10 cm where a shorter step changes the outcome: a hit may barely happen."""
    outcome = _outcome(scene)
    apart = np.abs(_outcome(other, frame) - outcome).max()
    if apart > 0.01:
        doubt = max(np.abs(_outcome(scene, dt=1 / hz) - outcome).max() for hz in (75, 120, 300))
        allowed = min(0.01 + 3 * doubt, 0.1)
        assert apart < allowed, f"{what}: {apart:.3g} m apart, in doubt by {doubt:.3g}"


def symmetry(dice):
    """The frame, the units and the order of spawning make no difference."""
    change = dice.choice(["turned", "mirrored", "moved", "moving", "scaled", "reordered"])
    # These are tied to a place or to an axis of the world.
    barred = {
        "turned": {"buoyancy", "mouse"},
        "mirrored": {"buoyancy"},
        "moving": {"buoyancy", "mouse", "magnetic", "user's well"},
    }.get(change, ())
    forces, joints = ([x for x in each if x not in barred] for each in (ALL_FORCES, ALL_JOINTS))
    scene = dice.scene(forces=forces, joints=joints, walls=True, moving=True)
    frame = {
        "turned": Frame(turn=dice.uniform(0, math.tau)),
        "mirrored": Frame(mirrored=True),
        "moved": Frame(shift=dice.vector(1000)),
        "moving": Frame(boost=dice.vector(10)),
        "scaled": Frame(scale=10 ** dice.uniform(-1, 1)),
    }.get(change)
    other = replace(scene, order=scene.order + 1) if change == "reordered" else scene
    _require_alike(scene, other, frame, change)


def same_solid(dice):
    """From outside, it does not matter how a solid is made, or what carries it."""
    scene = dice.scene(forces=("gravity", "attractor"), most=1)
    scene.obstacles = [obstacle := dice.obstacle(0j, moving=True)]
    body = scene.bodies[0]
    body.at = cmath.rect(2, dice.uniform(0, math.tau))
    body.velocity = (dice.vector(0.9) - body.at) * dice.uniform(2, 5)
    carrier = {"child": "kinematic", "kinematic": "child"}.get(obstacle.carrier, "static")
    solid = dice.choice([solid for solid in SOLIDS if solid != obstacle.solid])
    other = replace(scene, obstacles=[replace(obstacle, solid=solid, carrier=carrier)])
    _require_alike(scene, other, None, f"{obstacle.solid} and {solid}")


def _is_inside(point, outline):
    turns = [
        (b - point) / (a - point) for a, b in zip(outline, outline[1:] + outline[:1], strict=True)
    ]
    return abs(sum(map(cmath.phase, turns))) > math.pi


def containment(dice):
    """Nothing ends inside or beyond a wall, and a free body moves as its velocity says."""
    speed = dice.choice([6, 60, 600])
    scene = dice.scene(forces=ALL_FORCES, joints=JOINTS, walls=True, speed=speed)
    jointed = {end for joint in scene.joints for end in (joint.a, joint.b)}
    with Built(scene) as world:
        shapes = [world.get(body, s.Collider).shape for body in world.bodies]

        def state(index):
            at, angle = world.seen(world.bodies[index])
            arm = complex(*shapes[index].centroid) / world.k * cmath.rect(1, angle)
            return at + arm, complex(*world.get(world.bodies[index], s.Velocity)) / world.k

        after = [state(i) for i in range(len(shapes))]
        for _ in range(45):
            world.step()
            before, after = after, [state(i) for i in range(len(shapes))]
            for i, ((start, v0), (end, v)) in enumerate(zip(before, after, strict=True)):
                assert max(abs(end.real), abs(end.imag)) < ROOM, "beyond the room"
                for obstacle in scene.obstacles:
                    assert not _is_inside(end - obstacle.at, obstacle.outline), "inside a solid"
                if i not in jointed and not world.contacts(world.bodies[i]):
                    lag = abs(end - start - v * world.dt) - abs(v - v0) * world.dt
                    assert lag < 1e-3, f"off its velocity in free space by {lag:.3g} m"
        for i in range(len(shapes)):
            if max(abs(before[i][1]), abs(after[i][1])) < 1e-6:
                assert abs(after[i][0] - before[i][0]) < 1e-3, "moves at no velocity"
