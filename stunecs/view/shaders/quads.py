"""Pictures on quads: sprites, tiles and letters."""

from ..instances import SHRUNKEN
from .common import HEADER, PLACING

QUAD_VERTEX = (
    HEADER
    + PLACING
    + """
LINEAR out vec2 texel;
flat out vec4 limits;
LINEAR out vec4 tint;
flat out float smoothed;  // 2 if it is turned as well
flat out vec4 flash;

void main() {
    read_pose();
    vec4 corners = uintBitsToFloat(style(2 * instance()));
    uvec4 rest = style(2 * instance() + 1);
    vec4 texels = vec4((rest.xxyy >> uvec4(0, 16, 0, 16)) & 65535u);
    vec2 flags = vec2(rest.w & 1u, rest.w & 2u);  // smooth, transposed
    uvec4 flashed = (uvec4(rest.w) >> uvec4(19, 13, 8, 24)) & uvec4(31, 63, 31, 255);
    flash = vec4(flashed) / vec4(31.0, 63.0, 31.0, 255.0);
    vec2 at = corner();
    // Chosen rather than blended, so that neighbouring tiles get bit-identical corners.
    vec2 reach = turned(mix(corners.xy, corners.zw, bvec2(at)) * pose.w, pose.z);
    if (pixelated()) {
        // An upright picture lies on whole pixels, unless it is shrunken, as letters are.
        vec2 density = abs(texels.zw - texels.xy), size = abs(corners.zw - corners.xy) * pose.w;
        density /= flags.y > 0.0 ? size.yx : size;
        if (abs(sin(2.0 * pose.z)) < 0.002 && max(density.x, density.y) < 1.01)
            reach = floor(reach + 1.0 - ROUND_UP);
    }
    gl_Position = offset_by(reach);
    // Vertices are rounded to 1/256 pixel, so a pixel may lie a hair outside its quad. Drawing
    // the picture's sides in by more than that keeps its neighbours in the atlas out of sight.
    vec2 inset = min(1.0 / (128.0 * abs(corners.zw - corners.xy) * pose.w), 0.4);
    at = mix(inset, 1.0 - inset, at);
    vec2 rounding = sign(texels.zw - texels.xy) / 256.0;
    texel = mix(texels.xy + rounding, texels.zw - rounding, flags.y > 0.0 ? at.yx : at);
    limits = vec4(min(texels.xy, texels.zw) + 0.5, max(texels.xy, texels.zw) - 0.5);
    tint = premultiplied(rest.z);
    smoothed = flags.x * (pose.z == 0.0 ? 1.0 : 2.0);
}
"""
)

_SAMPLING = """
uniform sampler2D page;
LINEAR in vec2 texel;
LINEAR in vec4 tint;
out vec4 color;
"""

# Filtering is most of a software rasteriser's work, so batches that need none get their own.
# It has no flat input, which would keep Mesa's from filling an upright quad as one rectangle.
CRISP_FRAGMENT = (
    HEADER
    + _SAMPLING
    + """
void main() { color = texelFetch(page, ivec2(texel), 0) * tint; }
"""
)

QUAD_COLOR = (
    HEADER
    + _SAMPLING
    + f"const float SHRUNKEN = {SHRUNKEN};"
    + """
flat in vec4 limits;
flat in float smoothed;
flat in vec4 flash;
vec2 span;  // the texels that this pixel spans

void measure_span() {
    vec2 dx = dFdx(texel), dy = dFdy(texel);
    span = sqrt(dx * dx + dy * dy);
}

vec2 confined(vec2 at) { return clamp(at, limits.xy, limits.zw); }

// The picture's colour at a place on its page. A shrunken picture would sparkle unless all the
// texels of a pixel are averaged, and a linear sample on a corner takes in four of them.
vec4 quad_color(vec2 place) {
    bool shrunken = max(span.x, span.y) > SHRUNKEN;
    vec2 middle = smoothed > 0.0 || shrunken ? place : floor(place) + 0.5;
    vec2 taps = clamp(ceil(span / 2.0 - 0.01), 1.0, 8.0), size = vec2(textureSize(page, 0));
    vec4 sum = vec4(0.0);
    for (float y = 0.5; y < taps.y; y++)
        for (float x = 0.5; x < taps.x; x++) {
            vec2 at = middle + (vec2(x, y) / taps - 0.5) * span;
            sum += textureLod(page, confined(shrunken ? round(at) : at) / size, 0.0);
        }
    sum = sum / (taps.x * taps.y) * tint;
    return vec4(mix(sum.rgb, flash.rgb * sum.a, flash.a), sum.a);
}

// Upright quads keep hard sides, so that they can be laid side by side.
float quad_cover() {
    if (smoothed != 2.0) return 1.0;
    vec2 depth = (min(texel - limits.xy, limits.zw - texel) + 0.5) / span;
    return clamp(min(depth.x, depth.y), 0.0, 1.0);
}
"""
)
SMOOTH_FRAGMENT = (
    QUAD_COLOR + "void main() { measure_span(); color = quad_color(texel) * quad_cover(); }\n"
)

# The modes that OpenGL's blending lacks, from W3C Compositing: b is the backdrop, s the source.
_FORMULAS = {
    "overlay": "hard(s, b)",
    "color-dodge": "b / max(1.0 - s, 1e-6)",
    "color-burn": "1.0 - (1.0 - b) / max(s, 1e-6)",
    "hard-light": "hard(b, s)",
    "soft-light": "soft(b, s)",
    "difference": "abs(b - s)",
    "exclusion": "b + s - 2.0 * b * s",
}
BLEND_MODES = {"darken": -1} | {name: number for number, name in enumerate(_FORMULAS, 1)}
"""The uniform `mode` for each blend that needs a shader's help. Those above 0 need the backdrop."""

BLENDING = (
    """
uniform sampler2D backdrop;
uniform int mode;

vec3 hard(vec3 b, vec3 s) {
    return mix(2.0 * b * s, 1.0 - 2.0 * (1.0 - b) * (1.0 - s), step(0.5, s));
}
vec3 soft(vec3 b, vec3 s) {
    vec3 lifted = mix(((16.0 * b - 12.0) * b + 4.0) * b, sqrt(b), step(0.25, b));
    return b + (2.0 * s - 1.0) * mix(b * (1.0 - b), lifted - b, step(0.5, s));
}
vec4 blended(vec4 source) {
    if (mode == 0) return source;
    if (mode < 0) return vec4(source.rgb + 1.0 - source.a, source.a);  // white darkens nothing
    vec3 b = texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0).rgb;
    vec3 s = source.rgb / max(source.a, 1e-6), mixed = s;
"""
    + "".join(f"    if (mode == {BLEND_MODES[n]}) mixed = {f};\n" for n, f in _FORMULAS.items())
    + """    return vec4(clamp(mixed, 0.0, 1.0) * source.a, source.a);
}
"""
)
BLENDED_FRAGMENT = (
    QUAD_COLOR
    + BLENDING
    + "void main() { measure_span(); color = blended(quad_color(texel) * quad_cover()); }\n"
)

COVER_VERTEX = (
    HEADER
    + PLACING
    + """
LINEAR out vec2 point;
void main() {
    point = corner();
    gl_Position = vec4(point * 2.0 - 1.0, 0.0, 1.0);
}
"""
)
"""One quad over the whole viewport."""

COVER_FRAGMENT = """
uniform sampler2D page;
LINEAR in vec2 point;
out vec4 color;
void main() { color = vec4(textureLod(page, point, 0.0).rgb, 1.0); }
"""
