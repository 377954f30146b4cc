"""A game's own shaders: on the whole picture, on sprites and on shapes."""

import inspect
import subprocess

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Bloom,
    Box,
    Circle,
    Collider,
    Crt,
    Dissolve,
    Hidden,
    InvalidTypeError,
    InvalidValueError,
    InViewport,
    Light,
    Look,
    OnScreen,
    Polygon,
    Position,
    Rotation,
    SaveError,
    Shader,
    SimulationError,
    Sprite,
    Vec2,
    Viewport,
    World,
)
from stunecs.play.graphics.shading import code_of
from stunecs.view import shaders
from stunecs.view.shaders import custom

SIZE = (96, 60)


class Negative(Shader):
    amount: float = 1.0
    hud: bool = False
    glsl = """
    vec4 shade(vec2 uv) {
        vec4 color = picture(uv);
        return vec4(mix(color.rgb, 1.0 - color.rgb, amount), color.a);
    }
    """


class Halved(Shader):
    order: int = 0
    glsl = "vec4 shade(vec2 uv) { return picture(uv) * vec4(0.5, 0.5, 0.5, 1.0); }"


class Ramp(Shader):
    glsl = "vec4 shade(vec2 uv) { return vec4(uv, 0.0, 1.0); }"


class Shifted(Shader):
    by: Vec2 = Vec2()
    glsl = "vec4 shade(vec2 uv) { return picture(uv - by / picture_size); }"


class Clashing(Shader):
    """Its names are those of the framework's GLSL, of GLSL's own words, and of a swizzle."""

    color: Shader.Color = "white"
    smooth: bool = True
    distance: int = 2
    r: float = 0.5
    glsl = """
    #define ROW 3.0
    const float tint = 1.0, page = tint * ROW;  // vec4 picture(
    struct Box { float box; };
    float soft(Box b) { return b.box / page; }
    vec4 shade(vec2 uv) {
        return vec4(color.r * r, soft(Box(float(distance))), smooth ? fract(time) : 0.0, 1.0);
    }
    """


@pytest.fixture
def world(world):
    camera = world.camera
    camera.screen, camera.zoom, camera.background = SIZE, 10, (20, 40, 60)
    return world


@pytest.fixture
def art(tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (20, 30, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "art.png")
    return pixels.astype(int), lambda **fields: Sprite(tmp_path / "art.png", height=2, **fields)


def scene(world, art):
    world.spawn(Position(), art[1]())
    world.spawn(Position(3, 1), Look(Circle(1), "orange"), Light())
    world.spawn(OnScreen("top-left"), Position(5, -5), Look(Box(10, 10), "red"))


@pytest.mark.parametrize("resolution", [None, (96, 60)])
@pytest.mark.parametrize("hud", [False, True])
def test_the_whole_picture_is_shaded_but_not_its_bars(world, picture, art, hud, resolution):
    scene(world, art)
    camera = world.camera
    camera.letterbox, camera.resolution, camera.ambient = True, resolution, "gray"
    world.spawn(Viewport((0.75, 0, 1, 0.5), zoom=3))
    plain = picture(world, (212, 120))
    effect = world.spawn(Negative(hud=hud))
    expected = plain.copy()
    expected[:, 10:-10] = 255 - plain[:, 10:-10]
    if not hud:
        expected[:20, 10:30] = 255, 0, 0
    assert (picture(world, (212, 120)) == expected).all()
    world.add(effect, Hidden())
    assert (picture(world, (212, 120)) == plain).all()


def test_a_chain_goes_by_order_and_then_by_age(world, picture):
    world.spawn(Negative())
    world.spawn(halved := Halved())
    assert picture(world)[0, 0] == pytest.approx((117.5, 107.5, 97.5), abs=0.5)
    halved.order = -1
    assert picture(world)[0, 0].tolist() == [245, 235, 225]


def test_a_viewport_has_a_chain_of_its_own(world, picture):
    inset = world.spawn(Viewport((0.5, 0.5, 1, 1)))
    world.spawn(Ramp(), InViewport(inset))
    expected = np.tile((20.0, 40, 60), (60, 96, 1))
    expected[:30, 48:] = ramp(48, 30)
    assert abs(picture(world) - expected).max() <= 0.6


def ramp(width, height):
    y, x = np.mgrid[:height, :width] + 0.5
    return 255 * np.dstack([x / width, 1 - y / height, 0 * x])


def test_the_inspector_is_left_alone(world, picture):
    world.spawn(Position(), Collider(Box(2, 2)))
    world.camera.screen = 960, 600
    plain = picture(world, (960, 600), inspect=1)
    world.spawn(Negative(hud=True))
    is_writing = abs(plain - (232, 237, 246)).max(axis=2) < 8
    assert is_writing.sum() > 20
    assert abs(picture(world, (960, 600), inspect=1) - plain)[is_writing].max() < 8


@pytest.mark.parametrize(
    "look",
    [
        "sprite",
        Look(Box(3, 2)),
        Collider(Box(3, 2)),
        Look(Polygon([(-1.5, -1), (1.5, -1), (1.5, 1), (0, 1), (-1.5, 0.9)])),
    ],
    ids=["sprite", "box", "collider", "polygon"],
)
def test_uv_runs_across_a_sprite_or_a_shape(world, picture, art, look):
    world.spawn(Position(), art[1]() if look == "sprite" else look, Ramp())
    drawn = picture(world)
    assert abs(drawn[22:40, 33:63] - ramp(30, 20)[2:]).max() <= 1
    assert (drawn[42:] == (20, 40, 60)).all()


def test_each_entity_has_its_own_uniforms_and_keeps_its_depth(world, picture, art):
    pixels, sprite = art
    for x, amount in ((-3, 1), (0, None), (3, 0.5)):
        world.spawn(Position(x, 2), sprite(), *([] if amount is None else [Negative(amount)]))
    world.spawn(Position(-3, 2), Look(Box(1, 2), "lime", z=1), Halved())
    expected = np.hstack([255 - pixels, pixels, pixels * 0 + 127.5])
    expected[:, 10:20] = 0, 127.5, 0
    assert abs(picture(world)[:20, 3:93] - expected).max() <= 0.5


def test_a_sprite_sees_its_own_frame_alone(world, picture, art):
    pixels, sprite = art
    hero = world.spawn(Position(), Rotation(np.pi), sprite(flip_x=True), Shifted((4, -3)))
    expected = np.tile((20, 40, 60), (20, 30, 1))
    expected[3:, 4:] = pixels[:-3, :-4]
    assert (picture(world)[20:40, 33:63] == expected[::-1]).all()
    world.remove(hero, Shifted)
    assert (picture(world)[20:40, 33:63] == pixels[::-1]).all()


def test_the_shaders_of_one_entity_feed_one_another(world, picture, art):
    world.spawn(Position(), art[1](), Halved(order=1), Negative(), Shifted())
    assert abs(picture(world)[20:40, 33:63] - (255 - art[0]) / 2).max() <= 0.5


@pytest.mark.parametrize("blend", ["normal", "add", "multiply", "darken", "overlay", "difference"])
def test_a_shader_that_changes_nothing_keeps_tint_opacity_and_blend(world, picture, art, blend):
    look = Look(Circle(1.3), "#ff800080", outline="white")
    sprite = art[1](blend=blend, opacity=0.7, tint="gold", smooth=True)
    both = [world.spawn(Position(x), Rotation(0.4), one) for x, one in ((-1, sprite), (2, look))]
    plain = picture(world)
    for entity in both:
        world.add(entity, Shifted())
    assert abs(picture(world) - plain).max() <= 1


@pytest.mark.parametrize("where", ["picture", "sprite", "shape"])
def test_any_names_will_do_and_every_kind_of_field_arrives(world, picture, art, where):
    looks = {"picture": [], "sprite": [art[1]()], "shape": [Look(Box(1, 1))]}[where]
    world.spawn(Clashing((200, 0, 0)), *looks, *[Position() for _ in looks])
    world.run(seconds=0.25)
    assert picture(world)[30, 48] == pytest.approx((100, 170, 63.75), abs=0.6)


def test_uniforms_tween_rewind_and_save(world, picture, tmp_path):
    world.camera.background = "black"
    effect = world.spawn(Negative(0))
    world.tween(effect, Negative, 1, ease="linear", amount=1)
    world.run(seconds=0.2)
    snapshot, grey = world.snapshot(), picture(world)[0, 0, 0]
    assert grey == pytest.approx(51, abs=5)
    world.save(tmp_path / "save")
    world.run(seconds=1)
    assert picture(world)[0, 0, 0] == 255
    world.restore(snapshot)
    assert picture(world)[0, 0, 0] == grey
    with World() as other:
        other.load(tmp_path / "save")
        assert picture(other)[0, 0, 0] == grey


def menu(world):
    world.spawn(Negative())


def test_an_effect_ends_with_its_scene(world, picture):
    world.scenes.push(menu)
    world.step()
    assert picture(world)[0, 0].tolist() == [235, 215, 195]
    world.scenes.pop()
    world.step()
    assert picture(world)[0, 0].tolist() == [20, 40, 60]


def test_a_save_can_only_name_a_shader_that_the_game_defines(world, tmp_path, monkeypatch):
    kind = type(Shader)("Strangers", (Shader,), {"glsl": Ramp.glsl, "__module__": __name__})
    with monkeypatch.context() as patch:
        patch.setitem(globals(), "Strangers", kind)
        world.spawn(kind())
        world.save(tmp_path / "save")
    with World() as other, pytest.raises(SaveError, match=r"Strangers, which this game has not"):
        other.load(tmp_path / "save")


class Misspelt(Shader):
    glsl = """
    /* Two
       lines. */
    vec4 shade(vec2 uv) {
        return picture(uv) * brightnes;
    }
    """


class ForDesktops(Shader):
    glsl = """\
    vec4 shade(vec2 uv) {
        float twice = 2;
        return picture(uv) * twice;
    }
    """


def line_of(kind, words):
    lines, first = inspect.getsourcelines(kind)
    return first + next(number for number, line in enumerate(lines) if words in line)


@pytest.mark.parametrize("on_shape", [False, True])
@pytest.mark.parametrize(("kind", "words"), [(Misspelt, "brightnes;"), (ForDesktops, "twice = 2;")])
def test_an_error_names_the_games_line(world, picture, kind, words, on_shape):
    world.camera.resolution = SIZE
    plain = picture(world)
    entity = world.spawn(Halved(), kind(), *[Position(), Look(Box(1, 1))] * on_shape)
    with pytest.raises(InvalidValueError, match=f"{kind.__name__} does not compile") as caught:
        picture(world)
    assert f'File "{__file__}", line {line_of(kind, words)}, in' in str(caught.value)
    assert str(caught.value).endswith(words)
    world.despawn(entity)
    assert (picture(world) == plain).all()


@pytest.mark.parametrize(
    "log",
    [
        "0:{}(30): error: `own0_x' undeclared",
        '0({}) : error C1008: undefined variable "own0_x"',
        "WARNING: 0:3: unused\nERROR: 0:{}: 'own0_x' : undeclared identifier\n\0",
    ],
)
def test_every_drivers_log_is_understood(log):
    glsl = custom.sources("picture", codes := (code_of(Misspelt()),))[1]
    first = int(glsl.partition("#line ")[2].split()[0])
    message = str(custom.compile_error(codes, log.format(first + 4)))
    assert f"line {line_of(Misspelt, 'brightnes')}, in Misspelt" in message
    assert "own0" not in message


@pytest.mark.parametrize(
    ("annotations", "glsl", "error", "words"),
    [
        ({"name": str}, Ramp.glsl, InvalidTypeError, "Odd.name must be a float"),
        ({"picture": float}, Ramp.glsl, InvalidValueError, "Odd.picture cannot be a name"),
        ({"glsl": str}, Ramp.glsl, InvalidTypeError, "no annotation"),
        ({}, "uniform float a;\n" + Ramp.glsl, InvalidValueError, "declare it as a field"),
        ({}, "void main() {}", InvalidValueError, "must define vec4 shade"),
        ({}, Ramp.glsl + " " * 100_000, InvalidValueError, "at most 100,000 characters"),
        ({f"f{n}": float for n in range(33)}, Ramp.glsl, InvalidValueError, "32 fields"),
    ],
    ids=["type", "name", "annotated", "uniform", "function", "long", "fields"],
)
def test_a_bad_shader_is_refused_where_it_is_defined(annotations, glsl, error, words):
    with pytest.raises(error, match=words):
        type(Shader)("Odd", (Shader,), {"__annotations__": annotations, "glsl": glsl})


def test_a_chain_has_a_limit(world, picture):
    with pytest.raises(InvalidTypeError, match="has no `glsl`"):
        world.spawn(Shader())
    for _ in range(16):
        world.spawn(Negative())
    assert picture(world)[0, 0].tolist() == [20, 40, 60]
    world.spawn(Negative())
    with pytest.raises(SimulationError, match="at most 16 shaders"):
        picture(world)


def test_bloom_spreads_bright_light_only_and_only_by_its_radius(world, picture):
    world.camera.background = "black"
    world.spawn(Position(-2), Look(Box(1, 1), "white"))
    world.spawn(Position(2), Look(Box(1, 1), (100, 100, 100)))
    plain = picture(world)
    world.spawn(Bloom(radius=0.1))
    glow = (picture(world) - plain)[..., 0]
    assert glow.min() == 0 < glow[30, 34] < glow[30, 33]
    glow[18:42, 16:40] = 0
    assert not glow.any()


def test_only_what_is_above_the_threshold_blooms(world, picture):
    world.spawn(Position(), Look(Box(1, 1), (100, 100, 100)))
    plain = picture(world)
    world.spawn(bloom := Bloom(threshold=0.5, radius=0.1))
    assert (picture(world) == plain).all()
    bloom.threshold = 0.3
    assert picture(world).sum() > plain.sum()


def test_a_dissolves_holes_have_its_edge_and_its_grain(world, picture):
    world.spawn(Position(), Look(Box(8, 5), "blue"), dissolve := Dissolve(0.5, edge="red"))
    crossings = []
    for dissolve.grain in (2, 12):
        pixels = picture(world)
        assert (pixels[..., 0] > 200).any()
        crossings.append(np.count_nonzero(np.diff((pixels == (20, 40, 60)).all(axis=2))))
    assert crossings[1] > 3 * crossings[0]


def test_a_crt_has_its_number_of_lines(world, picture):
    world.camera.background = "gray"
    world.spawn(Crt(lines=15, curve=0, vignette=0))
    column = picture(world, (96, 120))[:, 48, 0]
    assert abs(np.fft.rfft(column - column.mean())).argmax() == 15
    world.single(Crt).scanlines = 0
    assert np.ptp(picture(world, (96, 120))[1:-1, 48, 0]) == 0


@pytest.mark.parametrize("is_sprite", [False, True])
def test_a_dissolve_goes_from_whole_to_gone(world, picture, art, is_sprite):
    world.spawn(Position(), art[1]() if is_sprite else Look(Box(3, 2)), dissolve := Dissolve())
    left = []
    for amount in (0, 0.35, 0.5, 0.65, 1):
        dissolve.amount = amount
        left.append((picture(world) != (20, 40, 60)).any(axis=2).sum())
    assert 600 == left[0] > left[1] > left[2] > left[3] > left[4] == 0


@pytest.mark.parametrize("prelude", [shaders.DESKTOP, shaders.WEB], ids=["3.30", "ES 3.00"])
def test_every_program_passes_the_reference_compiler(glslang, prelude, tmp_path):
    codes = tuple(code_of(kind()) for kind in (Bloom, Crt, Dissolve, Clashing))
    programs = shaders.BUILT_IN | {f"own_{s}": custom.sources(s, codes) for s in custom.SUBJECTS}
    for name, stages in programs.items():
        for suffix, source in zip(("vert", "frag"), stages, strict=True):
            (tmp_path / f"{name}.{suffix}").write_text(prelude + source, "utf-8")
    done = subprocess.run(
        [glslang, *tmp_path.iterdir()], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout
