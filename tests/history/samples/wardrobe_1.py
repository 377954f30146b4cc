"""What release 0.3.0 added to the interface, with no field at its default. Files name this code."""

import numpy as np

import stunecs as s


def choose(world, what):
    world.outcome = what


def build():
    world = s.World()
    world.input.bind("jump", "space", "pad_a")
    return world


def play(world):
    """It ends with a speech being typed out, and a finger down on a list that it has swiped."""
    sheet = s.Sheet(np.arange(128, dtype=np.uint8).reshape(4, 8, 4), 4, 4)
    frame = s.NineSlice(sheet, (1, 2, 1, 0), frame=1, scale=3)
    states = ("panel", "field", "button", "hovered", "focused", "pressed", "disabled")
    spacing = {"size": 18, "gap": 0, "padding": 0, "rounding": 2}
    words = {"Next": "Weiter"}
    world.spawn(s.Style(**dict.fromkeys(states, frame), **spacing, focus_color="red", words=words))
    world.spawn(
        s.Position(5, 5), s.Clickable(), s.Menu({"Go": (choose, "go")}, size=22), s.Hidden()
    )
    grid = world.spawn(s.Panel(columns=2, max_width=400, max_height=200, keys=False))
    cells = (s.Button("", (choose, f"cell {n}"), icon=sheet, frame=1, width=50) for n in range(40))
    world.spawn_children(grid, *cells)
    choices = {"No": None, "Yes": (choose, "yes")}
    world.spawn(s.Script().say("Well?", "Ada", portrait=sheet, choices=choices, speed=1).say("Bye"))
    world.input.bind("jump", "j", "pad_a")
    world.input.press("mouse_left")
    for y in (0, 50, *[100] * 20):
        world.input.move_mouse((-30, y - 20), on_screen=True)
        world.step()
