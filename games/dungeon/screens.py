"""What stands over the game: its style, the cards at each level, and the settings."""

from stunecs import (
    Button,
    KeyBinding,
    Markup,
    NineSlice,
    Panel,
    Resource,
    Sheet,
    Slider,
    Style,
    Text,
    TextField,
    Toggle,
    World,
)

from .._arcade import GOLD, MUTED, resume, sound
from .hero import MOVES, Quest

# A card's name: what it says, and the number that it raises, by how much. The icons in
# screens.png are in the same order.
CARDS = {
    "Twin Wick": ("One more spark\nin each shot", "sparks", 1),
    "Hot Oil": ("Sparks and flares\nburn harder", "damage", 0.6),
    "Quick Flint": ("Shoot more often", "rate", 1.0),
    "Glass Lens": ("Sparks pass through\none more monster", "pierce", 1),
    "Wide Shutter": ("The flare reaches\nfarther", "flare", 0.9),
    "Light Boots": ("Walk faster", "speed", 0.6),
    "Warm Broth": ("More health,\nand all of it back", "most_health", 2.0),
}
FIRST_ICON = 7


class Player(Resource):
    """Kept from one run to the next."""

    name, stories = "Wren", True


def add_style(world: World) -> None:
    """Slabs of stone in iron frames, which glow where the focus is."""
    sheet = Sheet("screens", 12, 12)
    frame, slab, lit, sunk, hollow = (
        NineSlice(sheet, 4 if n == 0 else 2, frame=n, scale=3) for n in range(5)
    )
    world.spawn(
        Style(
            size=24,
            color="#f4f0e6",
            focus_color="#ffe9b0",
            padding=27,
            rounding=0,
            panel=frame,
            button=slab,
            focused=lit,
            pressed=sunk,
            field=hollow,
        )
    )


def offer_cards(world: World) -> None:
    sound(world, "bonus")
    panel = world.spawn(Panel())
    title = Text(f"Level {Quest.of(world).level}", size=36, color=GOLD, font="bold")
    *_, row = world.spawn_children(panel, title, Text("Take a card", color=MUTED), Panel(row=True))
    icons = Sheet("screens", 12, 12)
    for name in world.random.sample([*CARDS], 3):
        frame = FIRST_ICON + [*CARDS].index(name)
        label = Markup("[b gold]{}[/]\n{}", name, CARDS[name][0])
        card = Button(label, (take_card, name), icon=icons, frame=frame, width=270, height=230)
        world.spawn_children(row, card)


def take_card(world: World, name: str) -> None:
    quest, (_, number, gain) = Quest.of(world), CARDS[name]
    setattr(quest, number, getattr(quest, number) + gain)
    if number == "most_health":
        quest.health = quest.most_health
    resume(world)


def settings(world: World) -> None:
    _, rows, buttons = world.spawn_children(
        world.spawn(Panel(back=resume, width=600)),
        Text("Settings", size=32, color=GOLD, font="bold"),
        Panel(max_height=412),
        Panel(row=True),
    )
    world.spawn_children(
        rows,
        TextField("Name", of=(Player.of(world), "name"), limit=12),
        Slider("Music", of=(world.audio, "music_volume"), step=0.05),
        Slider("Effects", of=(world.audio, "effects_volume"), step=0.05, on_change=try_effect),
        Toggle("Story", of=(Player.of(world), "stories")),
        *(KeyBinding(action.title(), action) for action in (*MOVES, "flare")),
    )
    world.spawn_children(buttons, Button("Done", resume), Button("Reset keys", reset_keys))


def reset_keys(world: World) -> None:
    world.input.reset_bindings()


def try_effect(world: World, volume: float) -> None:
    world.audio.play("squish")


def open_settings(world: World) -> None:
    world.scenes.push(settings)
