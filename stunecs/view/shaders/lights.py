"""Lights with their shadows."""

from ..instances import RAYS
from .common import HEADER, PLACING

LIGHT_VERTEX = (
    HEADER
    + PLACING
    + """
LINEAR out vec2 point;  // in radii
flat out vec4 beam;  // direction, half the spread, depth in radii, row of the shadows
flat out vec4 tint;

void main() {
    read_pose();
    vec4 light = uintBitsToFloat(style(2 * instance()));
    point = corner() * 2.0 - 1.0;
    beam = vec4(light.yzw, instance());
    tint = premultiplied(style(2 * instance() + 1).z);
    gl_Position = placed(point * light.x * pose.w);
}
"""
)

LIGHT_FRAGMENT = (
    HEADER
    + f"const int RAYS = {RAYS};"
    + """
uniform sampler2D page;  // each texel holds the bytes of a float
LINEAR in vec2 point;
flat in vec4 beam;
flat in vec4 tint;
out vec4 color;
const float TAU = 6.2831853;

float reach(int ray) {
    uvec4 bytes = uvec4(texelFetch(page, ivec2(ray & (RAYS - 1), beam.w), 0) * 255.0 + 0.5);
    return uintBitsToFloat(bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24);
}

void main() {
    float distance = length(point), angle = atan(point.y, point.x), lit = 0.0;
    float place = (angle / TAU + 1.5) * float(RAYS) - 0.5;
    for (int tap = -1; tap < 3; tap++) {  // a tent filter, which softens a shadow's edge
        float beyond = (distance - reach(int(place) + tap)) / max(beam.z, 1e-4);
        lit += (2.0 - abs(float(tap) - fract(place))) / 4.0 * (1.0 - smoothstep(0.0, 1.0, beyond));
    }
    float aside = abs(mod(angle - beam.x + TAU / 2.0, TAU) - TAU / 2.0);
    if (beam.y < 3.14) lit *= clamp((beam.y - aside) / 0.1 + 0.5, 0.0, 1.0);
    float fall = max(1.0 - distance * distance, 0.0);
    color = tint * lit * fall * fall;
}
"""
)
