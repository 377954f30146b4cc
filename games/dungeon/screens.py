"""What stands over the game: the cards at each level, the settings and the pause."""

from stunecs import (
    Button,
    KeyBinding,
    Panel,
    Resource,
    Slider,
    Style,
    Text,
    TextField,
    Toggle,
    World,
)

from .._arcade import GOLD, MUTED, resume, sound
from .hero import MOVES, Quest

# A card's name: what it says, and the number that it raises, by how much.
CARDS = {
    "Twin Wick": ("One more spark\nin each shot", "sparks", 1),
    "Hot Oil": ("Sparks and flares\nburn harder", "damage", 0.6),
    "Quick Flint": ("Shoot more often", "rate", 1.0),
    "Glass Lens": ("Sparks pass through\none more monster", "pierce", 1),
    "Wide Shutter": ("The flare reaches\nfarther", "flare", 0.9),
    "Light Boots": ("Walk faster", "speed", 0.6),
    "Warm Broth": ("More health,\nand all of it back", "most_health", 2.0),
}


class Player(Resource):
    """Kept from one run to the next."""

    name, stories = "Wren", True


def offer_cards(world: World) -> None:
    sound(world, "bonus")
    panel = world.spawn(Panel())
    title = Text(f"Level {Quest.of(world).level}", size=30, color=GOLD, font="bold")
    *_, row = world.spawn_children(panel, title, Text("Take a card", color=MUTED), Panel(row=True))
    for name in world.random.sample([*CARDS], 3):
        card = Button(f"{name}\n\n{CARDS[name][0]}", (take_card, name), width=220, height=170)
        world.spawn_children(row, card)


def take_card(world: World, name: str) -> None:
    quest, (_, number, gain) = Quest.of(world), CARDS[name]
    setattr(quest, number, getattr(quest, number) + gain)
    if number == "most_health":
        quest.health = quest.most_health
    resume(world)


def settings(world: World) -> None:
    world.spawn_children(
        world.spawn(Panel(back=resume, width=440), Style(size=16, backdrop="#10141f")),
        Text("Settings", size=26, font="bold"),
        TextField("Name", of=(Player.of(world), "name"), limit=12),
        Slider("Music", of=(world.audio, "music_volume"), step=0.05),
        Slider("Effects", of=(world.audio, "effects_volume"), step=0.05, on_change=try_effect),
        Toggle("Story", of=(Player.of(world), "stories")),
        *(KeyBinding(action.title(), action) for action in (*MOVES, "flare")),
        Button("Done", resume),
    )


def try_effect(world: World, volume: float) -> None:
    world.audio.play("squish")


def open_settings(world: World) -> None:
    world.scenes.push(settings)
