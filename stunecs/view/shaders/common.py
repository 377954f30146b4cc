"""What all programs begin with."""

from ...play.graphics.pixel_grid import ROUND_UP
from ..instances import Form

# Nothing is in perspective, so LINEAR changes no pixel. It speeds up software renderers.
DESKTOP = "#version 330 core\n#define LINEAR noperspective\n"
WEB = "#version 300 es\n#define LINEAR\n" + "".join(
    f"precision highp {kind};\n" for kind in ("float", "int", "sampler2D", "usampler2D")
)
ROW = 1024
"""The texels in a row of a data texture: the most that every driver allows."""

HEADER = (
    "".join(f"const float {form.name} = {form.value}.0;\n" for form in Form)
    + f"""
const int ROW = {ROW};
const float ROUND_UP = {ROUND_UP};
// Half the target's size, and a screen unit, in the target's pixels. Last, how many of the canvas's
// pixels lie across one of those if the target has the camera's resolution, and else 0.
uniform vec4 projection;
bool pixelated() {{ return projection.w > 0.0; }}
"""
)

PLACING = """
layout(location = 0) in uint number;  // gl_VertexID, but some drivers need an attribute
uniform usampler2D instances;
uniform ivec2 first;  // the texels at which the batch's poses and its styles begin
vec4 pose;  // x, y, angle, scale

int instance() { return int(number >> 2); }
vec2 corner() { return vec2(number & 1u, (number >> 1) & 1u); }
ivec2 cell(int index) { return ivec2(index & (ROW - 1), uint(index) / uint(ROW)); }
uvec4 fetch(int index) { return texelFetch(instances, cell(index), 0); }
uvec4 style(int index) { return fetch(first.y + index); }
vec4 bytes(uint word) { return vec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u); }

vec2 turned(vec2 point, float angle) {
    float c = cos(angle), s = sin(angle);
    return vec2(c * point.x - s * point.y, s * point.x + c * point.y);
}
void read_pose() {
    pose = uintBitsToFloat(fetch(first.x + instance()));
    if (pixelated()) {
        // The middle of a target with an odd side lies half a pixel off its grid.
        pose.xy = floor(pose.xy / projection.w + ROUND_UP) - fract(projection.xy);
        pose.w /= projection.w;
    }
}
vec4 offset_by(vec2 pixels) { return vec4((pose.xy + pixels) / projection.xy, 0.0, 1.0); }
vec4 placed(vec2 pixels) { return offset_by(turned(pixels, pose.z)); }
vec4 premultiplied(uint word) {
    vec4 color = bytes(word) / 255.0;
    return vec4(color.rgb * color.a, color.a);
}
"""
