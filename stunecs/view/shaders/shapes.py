"""Shapes, anti-aliased by their signed distance."""

from .common import HEADER, PLACING

SHAPE_VERTEX = (
    HEADER
    + PLACING
    + """
LINEAR out vec2 point;
flat out vec4 box;  // half size, corner radius, stroke width
flat out vec4 fill;
flat out vec4 stroke;
flat out float form;
#ifdef TEXTURED
LINEAR out vec2 repeats;
#endif
#ifdef CUSTOM
LINEAR out vec2 local;  // in the shape's own units
flat out float scale;
#endif

void main() {
    read_pose();
    if (pixelated()) pose.xy -= 1.0 / 64.0;  // so that no side runs through the pixels' centres
    vec4 geometry = uintBitsToFloat(style(3 * instance()));
    // The rest of the geometry, the form, and the stroke's width.
    vec4 details = uintBitsToFloat(style(3 * instance() + 1));
    uvec4 colors = style(3 * instance() + 2);
    form = details.z;
    fill = premultiplied(colors.x);
    stroke = premultiplied(colors.y);
    float width = details.w * projection.z;
    if (pixelated() && width > 0.0) width = max(floor(width + 0.49), 1.0);
#ifdef CUSTOM
    scale = pose.w;
#endif
    if (form == TRIANGLE) {
        vec2 vertex = corner().y > 0.0 ? details.xy : corner().x > 0.0 ? geometry.zw : geometry.xy;
        point = vec2(0.0);
        box = vec4(1e3, 1e3, 0.0, 0.0);
        gl_Position = placed(vertex * pose.w);
#ifdef TEXTURED
        repeats = vertex / uintBitsToFloat(colors.z);
#endif
#ifdef CUSTOM
        local = vertex;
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
#ifdef CUSTOM
    local = geometry.xy + turned(point, details.x) / pose.w;
#endif
}
"""
)

SHAPE_COLOR = (
    HEADER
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
float inside(float distance) { return clamp(0.5 - distance * (pixelated() ? 1e5 : 1.0), 0.0, 1.0); }

// Its colour at this pixel, and the share of the pixel that it covers.
vec4 shape_color(out float cover) {
    vec2 beyond = abs(point) - box.xy + box.z;
    float distance = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - box.z;
    cover = inside(form == BAND ? beyond.y : distance);
    if (form == EDGE) cover = point.y < 0.01 && !pixelated() ? 1.0 + point.y : 0.0;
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
    return stroke * rim + paint * (cover - rim * stroke.a);
}
"""
)
SHAPE_FRAGMENT = SHAPE_COLOR + "void main() { float cover; color = shape_color(cover); }\n"

TEXTURED = "#define TEXTURED\n"
