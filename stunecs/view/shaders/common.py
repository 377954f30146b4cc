"""What all programs begin with."""

from ..instances import Form

# Nothing is in perspective, so LINEAR changes no pixel. It speeds up software renderers.
DESKTOP = "#version 330 core\n#define LINEAR noperspective\n"
WEB = "#version 300 es\n#define LINEAR\n" + "".join(
    f"precision highp {kind};\n" for kind in ("float", "int", "sampler2D", "usampler2D")
)
ROW = 1024
"""The texels in a row of a data texture: the most that every driver allows."""

HEADER = f"const int ROW = {ROW};\n" + "".join(
    f"const float {f.name} = {f.value}.0;\n" for f in Form
)

PLACING = """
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
