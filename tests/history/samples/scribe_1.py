"""A field with a selection, and edits on their way. Run once, by 0.3.0, to write scribe_1.save."""

from pathlib import Path

from stunecs import Panel, TextField, World

if __name__ == "__main__":
    world = World()
    world.spawn_children(world.spawn(Panel()), TextField("Name", "Ada L"))
    world.step()
    world.input.press("shift")
    world.input.tap("left")
    world.step()
    world.input.release("shift")
    world.input.write("Byronx")
    world.input.tap("backspace")
    world.save(Path(__file__).with_suffix(".save"))
