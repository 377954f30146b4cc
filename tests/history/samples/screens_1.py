"""Menus and widgets in the midst of use, as release 0.2.0 saved them. Files name this code."""

import stunecs as s


def choose(world, what):
    world.outcome = what


def resume(world):
    world.scenes.pop()


def options(world):
    world.spawn_children(
        world.spawn(s.Panel(back=resume), s.Style(size=20, accent="red")),
        s.Text("Options"),
        s.Slider("Gravity", -20, 0, of=(world, "gravity.y"), step=0.5),
        s.TextField("Name", "Zoë"),
        s.KeyBinding("Jump", "jump"),
        s.Button("Back", resume),
    )


def build():
    world = s.World()
    world.input.bind("jump", "space", "pad_a")
    return world


def tap(world, *keys):
    for key in keys:
        world.input.tap(key)
        world.step()
        world.step()


def play(world):
    """A scrolled menu, under a speech, under options whose binding waits for a key."""
    world.spawn(s.Menu({f"Level {n}": (choose, f"level {n}") for n in range(30)}, "Pick", rows=5))
    tap(world, *["down"] * 12)
    world.spawn(s.Script().say("Hello", "Ada").say("Again"))
    world.step()
    world.scenes.push(options)
    tap(world, "left", "down", "down", "enter")
