"""A game written for release 0.2.0, which stored the samples named `keeper_1`.

`keeper_1.settings.json` is its settings file after `play`, and `keeper_1.replay` records `replayed`
in the next run. `keeper_1.page.json` is its page's IndexedDB after `play`, with files in Base64.
"""

from pathlib import Path

from stunecs import Mass, Resource, Settings, Velocity, World, run


class Progress(Resource):
    def __init__(self, world):
        self.unlocked, self.coins = [1], 0


def hop(world, dt):
    if world.input.pressed("jump"):
        world.single(Velocity).y += Settings.of(world)["best"]
        Progress.of(world).coins += 1


def build():
    world = World(gravity=(0, 0))
    world.input.bind("jump", "space")
    world.input.bind("fire", "x")
    settings = Settings(world, "keeper", best=0, name="", size=(960, 600), stars={1: 0}, top=[])
    settings.keep(world.audio, "volume")
    settings.keep(world.input, "bindings")
    settings.keep(Progress.of(world), "unlocked")
    world.spawn(Mass(1))
    world.add_processor(hop)
    if Path("saves/slot1.save").exists():
        world.load("saves/slot1.save")
    return world


def play(world):
    world.step()
    Settings.of(world).update(
        best=120, name="Zoë", size=(1280, 720), stars={1: 3, 2: 1}, top=[["Al", 7.5]]
    )
    world.audio.volume = 0.25
    world.input.bind("jump", "j")
    Progress.of(world).unlocked, Progress.of(world).coins = [1, 2], 42
    world.step()
    Path("saves").mkdir()
    Path("empty").mkdir()
    Path("é.txt").write_text("kept", "utf-8")
    world.save("saves/slot1.save")


def replayed(world):
    world.input.tap("j")
    world.run(seconds=0.5)


if __name__ == "__main__":
    run(build)
