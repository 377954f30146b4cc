"""Where a body is, and how fast it goes, at a moment of the step."""

from ...kernels import helper, inline
from ..records import DYNAMIC, Body, Space
from .math2d import length, times, turn_by, unit

Pose = tuple[complex, complex]
"""The origin and the turn of a body's frame."""
Motion = tuple[complex, float]
"""A velocity and a spin."""


@inline
def centre_at(body: Body, time: float) -> complex:
    return body.centre + times(body.path_velocity + times(body.path_acceleration, time / 2), time)


@inline
def path_velocity_at(body: Body, time: float) -> complex:
    return body.path_velocity + times(body.path_acceleration, time)


@inline
def pose_at(body: Body, time: float) -> Pose:
    turn = body.turn
    if body.path_spin * time != 0.0 and body.reach > 0.0:  # a plain ball looks the same all round
        turn *= turn_by(body.path_spin * time)
    return centre_at(body, time) - turn * body.local_centre, turn


@inline
def farthest_travel(body: Body, start: float, end: float) -> float:
    """No point of the body gets farther than this from where it is at `start`."""
    chord, duration = path_velocity_at(body, (start + end) / 2), end - start
    bulge = length(body.path_acceleration) * (duration / 8)
    return (length(chord) + bulge + abs(body.path_spin) * body.reach) * duration


@inline
def redirect(
    body: Body, time: float, velocity: complex, acceleration: complex, spin: float
) -> None:
    """From `time` on, the body follows a new path. Its start is extrapolated backwards."""
    if time:
        back = times(velocity - times(acceleration, time / 2), time)
        body.centre = centre_at(body, time) - back
        if spin != body.path_spin:
            body.angle += (body.path_spin - spin) * time
            body.turn = unit(body.angle)
    body.path_velocity = velocity - times(acceleration, time)
    body.path_acceleration, body.path_spin, body.changed = acceleration, spin, True


@inline
def has_forcing(s: Space, body: Body) -> bool:
    """Whether its `Forcing` is this step's. That of a body that has only just woken is not."""
    header = s.header[0]
    return header.forced and body.kind == DYNAMIC and body.loaded_step == header.step


@inline
def motion_at(s: Space, body: Body, time: float) -> Motion:
    """Its motion as the solver takes it: for a free body, what would be stored at that time."""
    if body.kind != DYNAMIC:
        return path_velocity_at(body, time), body.path_spin
    if not (body.solved or body.changed or body.asleep):
        velocity = body.start_velocity + times(body.acceleration, time)
        return velocity, body.start_spin + body.spin_acceleration * time
    return _changed_motion_at(s, body, time)


@helper
def _changed_motion_at(s: Space, body: Body, time: float) -> Motion:
    if body.asleep:
        return 0j, 0.0
    left = min(body.due, s.header[0].dt) - time
    if body.solved:
        return body.velocity - times(body.gain, left), body.spin - body.spin_gain * left
    velocity = body.velocity
    if has_forcing(s, body):
        forcing = s.forcing[s.movers[body.mover]]
        velocity = forcing.factor * velocity + forcing.offset
    return velocity - times(body.acceleration, left), body.spin - body.spin_acceleration * left
