"""For each light and each direction, how far it shines."""

import math

from ...ecs.fields import Array
from ...kernels import kernel
from ...kernels.elementary import atan2


@kernel
def cast_shadows(
    lights: Array, masks: Array, edges: Array, layers: Array, rays: Array, reach: Array
) -> None:  # fmt: skip
    """A light is x, y and radius. An edge is two points, with the solid on its left.

    An edge casts only if it faces the light, so a light inside a solid shines out of it.
    `rays` are the directions from -pi on, and `reach` is filled with shares of the radius.
    """
    count = len(rays)
    for light in range(len(lights)):
        x, y, radius = lights[light, 0], lights[light, 1], lights[light, 2]
        for ray in range(count):
            reach[light, ray] = 1.0
        for edge in range(len(edges)):
            ax, ay = edges[edge, 0] - x, edges[edge, 1] - y
            bx, by = edges[edge, 2] - x, edges[edge, 3] - y
            area = ax * by - ay * bx
            if area >= 0 or not masks[light] & layers[edge]:
                continue
            if max(min(ax, bx), min(ay, by)) > radius or min(max(ax, bx), max(ay, by)) < -radius:
                continue
            first = math.ceil((atan2(by, bx) / math.tau + 0.5) * count - 0.5)
            last = math.floor((atan2(ay, ax) / math.tau + 0.5) * count - 0.5)
            for turn in range(first, last + 1 + count * (by >= 0 > ay)):
                ray = turn - count * (turn >= count)
                across = rays[ray, 0] * (by - ay) - rays[ray, 1] * (bx - ax)
                if across < 0:
                    reach[light, ray] = min(reach[light, ray], area / (across * radius))
