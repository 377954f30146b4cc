"""The shaders that come with stunecs. They use nothing that a game's own cannot."""

from ...ecs.declarations import saved_as
from .shading import Shader


@saved_as("Bloom")
class Bloom(Shader):
    """Makes bright things glow, in the whole picture.

    What is brighter than `threshold`, from 0 to 1, spreads its light by `radius`, which is a share
    of the picture's height. `strength` scales that light.
    """

    strength: float = 1.0
    threshold: float = 0.6
    radius: float = 0.035

    glsl = """
    const int TAPS = 64;
    const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

    vec4 shade(vec2 uv) {
        vec2 reach = radius * vec2(picture_size.y / picture_size.x, 1.0);
        // Neighbouring pixels start their spirals differently, so small lights leave no copies.
        vec2 cell = mod(floor(uv * picture_size), 4.0);
        float phase = (mod(5.0 * cell.x + 4.0 * mod(3.0 * cell.y, 4.0), 16.0) + 0.5) / 16.0;
        vec2 way = vec2(cos(6.2831853 * phase), sin(6.2831853 * phase));
        vec3 glow = vec3(0.0);
        for (int tap = 0; tap < TAPS; tap++) {
            float far = (float(tap) + 0.5) / float(TAPS);
            vec3 light = picture(uv + way * far * reach).rgb;
            float brightness = max(light.r, max(light.g, light.b));
            glow += light * smoothstep(0.0, 0.2, brightness - threshold) * (1.0 - far);
            way = GOLDEN_TURN * way;
        }
        glow = 1.0 - exp(-max(strength, 0.0) * 5.0 * glow / float(TAPS));
        vec4 color = picture(uv);
        return vec4(color.rgb + glow * (1.0 - color.rgb), color.a);
    }
    """


@saved_as("Crt")
class Crt(Shader):
    """Shows the whole picture as an old television would, with the HUD unless `hud` is false.

    It has that many `lines`, with gaps between them that are dark by the share `scanlines`.
    `curve` bends the picture, and `vignette` darkens its corners. Each is from 0 to 1.
    """

    lines: float = 180.0
    scanlines: float = 0.4
    curve: float = 0.2
    vignette: float = 0.3
    hud: bool = True

    glsl = """
    vec4 shade(vec2 uv) {
        vec2 point = uv * 2.0 - 1.0;
        point *= 1.0 + 0.25 * curve * point.yx * point.yx;
        vec2 bent = point * 0.5 + 0.5;
        // Lines that are too fine for the window fade out, rather than beat against its pixels.
        float depth = scanlines * smoothstep(1.5, 3.0, picture_size.y / max(lines, 1.0));
        float beam = 1.0 - depth * (0.2 + 0.5 * cos(6.2831853 * fract(bent.y * lines)));
        float shadow = 1.0 - 0.5 * vignette * dot(point, point);
        vec2 inside = clamp((1.0 - abs(point)) * picture_size / 2.0 + 0.5, 0.0, 1.0);
        vec4 color = picture(bent);
        return vec4(color.rgb * beam * shadow * inside.x * inside.y, color.a);
    }
    """


@saved_as("Dissolve")
class Dissolve(Shader):
    """Burns a sprite or a shape away, as `amount` goes from 0 to 1.

    The holes have a rim of the colour `edge`, and about `grain` of them fit in its height.
    """

    amount: float = 0.0
    edge: Shader.Color = "#ffa030"
    grain: float = 5.0

    glsl = """
    // Whole numbers give the same pattern on every graphics card.
    float chance(vec2 cell) {
        uvec2 place = uvec2(ivec2(cell));
        uint bits = place.x * 374761393u + place.y * 668265263u + 12345u;
        bits = (bits ^ bits >> 13) * 1274126177u;
        return float(bits >> 16) / 65536.0;
    }

    float clouds(vec2 point) {
        vec2 cell = floor(point), share = smoothstep(0.0, 1.0, point - cell);
        float low = mix(chance(cell), chance(cell + vec2(1, 0)), share.x);
        float high = mix(chance(cell + vec2(0, 1)), chance(cell + vec2(1, 1)), share.x);
        return mix(low, high, share.y);
    }

    vec4 shade(vec2 uv) {
        const float RIM = 0.08;
        vec2 point = (floor(uv * picture_size) + 0.5) / picture_size.y * grain;
        float left = 0.7 * clouds(point) + 0.3 * clouds(point * 2.7) + RIM - amount * (1.0 + RIM);
        vec4 color = picture(uv);
        if (left < RIM) color.rgb = mix(color.rgb, edge.rgb, edge.a);
        return vec4(color.rgb, left > 0.0 ? color.a : 0.0);
    }
    """
