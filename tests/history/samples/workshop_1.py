"""What release 0.2.0 added to format 1, with no field at its default. Files name this code."""

import numpy as np

import stunecs as s

BLADE = s.Fixture(
    s.Box(1, 0.2, offset=(0, 0.5)),
    friction=0.1,
    restitution=0.2,
    sensor=False,
    one_way=False,
    rolling_resistance=0.3,
    surface_speed=0.4,
    layer=3,
    mask=7,
    relative_density=2,
)


class Findings:
    def __init__(self, *things):
        self.things = things


def heard(world, *_):
    world.outcome = "heard"


def add_interface(world, body):
    world.input.bind("fire", "key_z", "pad_a", player=2)
    world.audio.effects_volume, world.camera.fade = 0.5, 0.25
    common = {"width": 200, "enabled": False}
    changes = {"on_change": heard, **common}
    style = s.Style(size=9, font="mono", color="red", fill="tan", accent="blue", backdrop=None, z=3)
    world.spawn_children(
        world.spawn(s.Panel(row=True, width=90, back=heard, keys=False), style),
        s.Button("a", (heard, 1), height=30, **common),
        s.Slider("b", -20, 5, of=(world, "gravity.y"), step=0.5, **changes),
        s.Toggle("c", True, of=(world, "sleep"), **changes),
        s.TextField("d", "é", of=(world, "integrator"), on_submit=heard, limit=9, **changes),
        s.KeyBinding("e", "fire", player=2, **common),
        s.Bar(
            1,
            4,
            of=(world.get(body, s.Density), "value"),
            label="f",
            color="red",
            width=9,
            height=3,
        ),
        s.Text("g", width=40, align="right"),
    )
    world.spawn(
        s.Menu({"h": heard}, z=7), s.Sound("coin", volume=0.5, pitch=2, loop=True, elapsed=0.1)
    )
    world.add(body, s.Clickable(heard, on_release=heard, draggable=True))
    script = s.Script(loop=True).wait(1).until(heard).call(heard).move(body, (1, 2), 3)
    world.spawn(script.say("i", "j", seconds=2), s.NavGrid((0, 0, 9, 9), 0.5, radius=0.2, mask=3))
    world.tween(None, s.Camera, 1, delay=2, zoom=9)
    world.add_processor(s.FlowField(body, 2, rate=3, requires=(s.Text,)))
    picture = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
    view = world.spawn(s.Viewport((0, 0, 0.5, 1), follow=body, bounds=(0, 0, 9, 9), lit=False))
    cut = s.Polygon([(0, 0), (9, 0), (0, 9)], holes=[[(1, 1), (2, 1), (1, 2)]])
    world.spawn(s.Look(cut, texture=picture), s.InViewport(view), s.SortByY(1), s.Light(3, "red"))
    world.spawn(s.Look(cut.minus(s.Box(1, 1))), s.Sprite(picture, blend="add"), s.Axes(2))
    world.spawn(s.TileLayer([[1]], [s.Tileset(picture)], lattice=s.Lattice("isometric")))
    world.spawn(
        s.FieldMap(s.Drag(linear=1), [s.Charge(1)]), s.Arrows(1, 2), s.Parallax(repeat_y=True)
    )
    world.scenes.push(heard, fade=9)


def workshop(world):
    world.tolerance, world.integrator = 1e-6, "adaptive"
    a, b, c, d = (
        world.spawn(s.Position(x, 0), s.Density(2), s.Collider([s.Circle(0.4), BLADE], group=5))
        for x in (0, 2, 4, 6)
    )
    world.add(a, s.GravityScale(0.5), s.Charge(1))
    tied = {"offset_a": (0.1, 0), "offset_b": (0, 0.1), "break_force": 1e6}
    world.spawn(s.PulleyJoint(a, b, (0, 5), (2, 5), ratio=2, length=16, collide=False, **tied))
    world.spawn(s.GearJoint(b, c, 3, break_torque=1e5, collide=True, **tied))
    world.spawn(s.RackJoint(c, d, 2, axis=(0, 1), break_force=1e6, collide=True))
    world.spawn(s.WrapAround((-50, -40, 50, 40)))
    world.spawn(Findings(world.raycast((0, 3), (0, 0)), world.raycast_many((0, 3), [(0, 0)])))
    add_interface(world, a)
    world.add_processor(s.Drag(angular=0.5))
    world.add_processor(s.Coulomb(2, softening=0.1))
    world.add_processor(s.Liquid(-1, density=3, drag=2, flow=(1, 0), requires=(s.Charge,)))
