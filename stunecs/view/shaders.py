"""The GLSL programs. They make a quad per instance and write premultiplied colour.

Each vertex fetches its own instance from two data textures. For instances of only four vertices,
that is quicker than OpenGL's instanced draw calls. After one of the two preludes, each is valid
both for OpenGL 3.3 core and for WebGL 2.
"""

from .instances import RAYS, SHRUNKEN, Form

# Nothing is in perspective, so LINEAR changes no pixel. It speeds up software renderers.
DESKTOP = "#version 330 core\n#define LINEAR noperspective\n"
WEB = "#version 300 es\n#define LINEAR\n" + "".join(
    f"precision highp {kind};\n" for kind in ("float", "int", "sampler2D", "usampler2D")
)
ROW = 1024
"""The texels in a row of a data texture: the most that every driver allows."""

_HEADER = f"const int ROW = {ROW};\n" + "".join(
    f"const float {f.name} = {f.value}.0;\n" for f in Form
)

_PLACING = """
layout(location = 0) in uint number;  // gl_VertexID, but some drivers need an attribute
uniform vec2 half_size;
uniform sampler2D poses;
uniform usampler2D styles;
vec4 pose;  // x, y, angle, scale

int instance() { return int(number >> 2); }
vec2 corner() { return vec2(number & 1u, (number >> 1) & 1u); }
ivec2 cell(int index) { return ivec2(index & (ROW - 1), uint(index) / uint(ROW)); }
uvec4 style(int index) { return texelFetch(styles, cell(index), 0); }
vec4 bytes(uint word) { return vec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u); }

vec2 turned(vec2 point, float angle) {
    float c = cos(angle), s = sin(angle);
    return vec2(c * point.x - s * point.y, s * point.x + c * point.y);
}
vec4 placed(vec2 pixels) {
    return vec4((pose.xy + turned(pixels, pose.z)) / half_size, 0.0, 1.0);
}
vec4 premultiplied(uint word) {
    vec4 color = bytes(word) / 255.0;
    return vec4(color.rgb * color.a, color.a);
}
"""

SHAPE_VERTEX = (
    _HEADER
    + _PLACING
    + """
uniform float unit;
LINEAR out vec2 point;
flat out vec4 box;  // half size, corner radius, stroke width
flat out vec4 fill;
flat out vec4 stroke;
flat out float form;
#ifdef TEXTURED
LINEAR out vec2 repeats;
#endif

void main() {
    pose = texelFetch(poses, cell(instance()), 0);
    vec4 geometry = uintBitsToFloat(style(3 * instance()));
    // The rest of the geometry, the form, and the stroke's width.
    vec4 details = uintBitsToFloat(style(3 * instance() + 1));
    uvec4 colors = style(3 * instance() + 2);
    form = details.z;
    fill = premultiplied(colors.x);
    stroke = premultiplied(colors.y);
    float width = details.w * unit;
    if (form == TRIANGLE) {
        vec2 vertex = corner().y > 0.0 ? details.xy : corner().x > 0.0 ? geometry.zw : geometry.xy;
        point = vec2(0.0);
        box = vec4(1e3, 1e3, 0.0, 0.0);
        gl_Position = placed(vertex * pose.w);
#ifdef TEXTURED
        repeats = vertex / uintBitsToFloat(colors.z);
#endif
        return;
    }
    bool outlined = stroke.a > 0.0 && width > 0.0;
    vec2 extent = geometry.zw * pose.w;
    if (form <= WHEEL) {
        // Anything smaller would flicker as it passed between pixels.
        vec2 least = max(extent, vec2(pose.w > 0.0 ? 0.7 : -1.0));
        float radius = details.y > 0.0 ? details.y * pose.w + least.y - extent.y : 0.0;
        box = vec4(least, radius, outlined ? min(width, 0.4 * min(least.x, least.y)) : 0.0);
    } else if (form == EDGE && !outlined) {
        box = vec4(extent.x, 0.5, 0.0, 0.0);
    } else {
        form = form == EDGE ? LINE : form;
        fill = (outlined ? stroke : fill) * min(width, 1.0);
        float radius = max(width, 1.0) / 2.0;
        float cap = form == BAND ? 0.0 : radius;
        box = vec4(extent.x + cap, radius, cap, 0.0);
    }
    point = (corner() * 2.0 - 1.0) * (box.xy + vec2(form >= BAND ? 0.0 : 0.5, 0.5));
    gl_Position = placed(geometry.xy * pose.w + turned(point, details.x));
    if (pose.w == 0.0) gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
#ifdef TEXTURED
    repeats = (geometry.xy + turned(point, details.x) / pose.w) / uintBitsToFloat(colors.z);
#endif
}
"""
)

SHAPE_FRAGMENT = (
    _HEADER
    + """
#ifdef TEXTURED
uniform sampler2D page;
LINEAR in vec2 repeats;
#endif
LINEAR in vec2 point;
flat in vec4 box;
flat in vec4 fill;
flat in vec4 stroke;
flat in float form;
out vec4 color;

// The share of a pixel that is inside an edge, given its centre's signed distance.
float inside(float distance) { return clamp(0.5 - distance, 0.0, 1.0); }

void main() {
    vec2 beyond = abs(point) - box.xy + box.z;
    float distance = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - box.z;
    float cover = inside(form == BAND ? beyond.y : distance);
    if (form == EDGE) cover = point.y < 0.01 ? 1.0 + point.y : 0.0;
    float rim = cover - inside(distance + box.w);
    if (form == WHEEL) {
        float spoke = length(vec2(min(point.x, 0.0), point.y)) - box.w / 2.0;
        rim = max(rim, min(cover, inside(spoke)));
    }
    rim = box.w > 0.0 ? rim : 0.0;
    vec4 paint = fill;
#ifdef TEXTURED
    vec2 size = vec2(textureSize(page, 0)), at = fract(repeats * vec2(1.0, -size.x / size.y));
    if (form != LINE) paint *= texelFetch(page, ivec2(min(at * size, size - 1.0)), 0);
#endif
    color = stroke * rim + paint * (cover - rim * stroke.a);
}
"""
)

QUAD_VERTEX = (
    _HEADER
    + _PLACING
    + """
LINEAR out vec2 texel;
flat out vec4 limits;
LINEAR out vec4 tint;
flat out float smoothed;  // 2 if it is turned as well
flat out vec4 flash;

void main() {
    pose = texelFetch(poses, cell(instance()), 0);
    vec4 corners = uintBitsToFloat(style(2 * instance()));
    uvec4 rest = style(2 * instance() + 1);
    vec4 texels = vec4((rest.xxyy >> uvec4(0, 16, 0, 16)) & 65535u);
    vec2 flags = vec2(rest.w & 1u, rest.w & 2u);  // smooth, transposed
    uvec4 flashed = (uvec4(rest.w) >> uvec4(19, 13, 8, 24)) & uvec4(31, 63, 31, 255);
    flash = vec4(flashed) / vec4(31.0, 63.0, 31.0, 255.0);
    vec2 at = corner();
    // Chosen rather than blended, so that neighbouring tiles get bit-identical corners.
    gl_Position = placed(mix(corners.xy, corners.zw, bvec2(at)) * pose.w);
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
    _HEADER
    + _SAMPLING
    + """
void main() { color = texelFetch(page, ivec2(texel), 0) * tint; }
"""
)

SMOOTH_FRAGMENT = (
    _HEADER
    + _SAMPLING
    + f"const float SHRUNKEN = {SHRUNKEN};"
    + """
flat in vec4 limits;
flat in float smoothed;
flat in vec4 flash;
#ifdef BLENDED
uniform sampler2D backdrop;
vec3 hard(vec3 b, vec3 s) {
    return mix(2.0 * b * s, 1.0 - 2.0 * (1.0 - b) * (1.0 - s), step(0.5, s));
}
vec3 soft(vec3 b, vec3 s) {
    vec3 lifted = mix(((16.0 * b - 12.0) * b + 4.0) * b, sqrt(b), step(0.25, b));
    return b + (2.0 * s - 1.0) * mix(b * (1.0 - b), lifted - b, step(0.5, s));
}
#endif

vec2 confined(vec2 at) { return clamp(at, limits.xy, limits.zw); }

void main() {
    // The texels that this pixel spans. A shrunken picture would sparkle unless they are all
    // averaged, and a linear sample on a corner takes in four of them.
    vec2 dx = dFdx(texel), dy = dFdy(texel), span = sqrt(dx * dx + dy * dy);
    bool shrunken = max(span.x, span.y) > SHRUNKEN;
    vec2 middle = smoothed > 0.0 || shrunken ? texel : floor(texel) + 0.5;
    vec2 taps = clamp(ceil(span / 2.0 - 0.01), 1.0, 8.0), size = vec2(textureSize(page, 0));
    vec4 sum = vec4(0.0);
    for (float y = 0.5; y < taps.y; y++)
        for (float x = 0.5; x < taps.x; x++) {
            vec2 at = middle + (vec2(x, y) / taps - 0.5) * span;
            sum += textureLod(page, confined(shrunken ? round(at) : at) / size, 0.0);
        }
    color = sum / (taps.x * taps.y) * tint;
    color.rgb = mix(color.rgb, flash.rgb * color.a, flash.a);
    if (smoothed == 2.0) {  // upright ones keep hard sides, so that they can be laid side by side
        vec2 depth = (min(texel - limits.xy, limits.zw - texel) + 0.5) / span;
        color *= clamp(min(depth.x, depth.y), 0.0, 1.0);
    }
#ifdef BLENDED
    vec3 b = texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0).rgb;
    vec3 s = color.rgb / max(color.a, 1e-6);
    color.rgb = clamp(BLENDED, 0.0, 1.0) * color.a;
#endif
#ifdef OVER_WHITE
    color.rgb += 1.0 - color.a;
#endif
}
"""
)

# The modes that OpenGL's blending lacks, from W3C Compositing: b is the backdrop, s the source.
BLENDED = {
    "overlay": "hard(s, b)",
    "color-dodge": "b / max(1.0 - s, 1e-6)",
    "color-burn": "1.0 - (1.0 - b) / max(s, 1e-6)",
    "hard-light": "hard(b, s)",
    "soft-light": "soft(b, s)",
    "difference": "abs(b - s)",
    "exclusion": "b + s - 2.0 * b * s",
}

TEXTURED, OVER_WHITE = "#define TEXTURED\n", "#define OVER_WHITE\n"

LIGHT_VERTEX = (
    _HEADER
    + _PLACING
    + """
LINEAR out vec2 point;  // in radii
flat out vec4 beam;  // direction, half the spread, depth in radii, row of the shadows
flat out vec4 tint;

void main() {
    pose = texelFetch(poses, cell(instance()), 0);
    vec4 light = uintBitsToFloat(style(2 * instance()));
    point = corner() * 2.0 - 1.0;
    beam = vec4(light.yzw, instance());
    tint = premultiplied(style(2 * instance() + 1).z);
    gl_Position = placed(point * light.x * pose.w);
}
"""
)

LIGHT_FRAGMENT = (
    _HEADER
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

COVER_VERTEX = (
    _HEADER
    + _PLACING
    + """
LINEAR out vec2 point;
void main() {
    point = corner();
    gl_Position = vec4(point * 2.0 - 1.0, 0.0, 1.0);
}
"""
)

COVER_FRAGMENT = (
    _HEADER
    + """
uniform sampler2D page;
LINEAR in vec2 point;
out vec4 color;
void main() { color = vec4(textureLod(page, point, 0.0).rgb, 1.0); }
"""
)
