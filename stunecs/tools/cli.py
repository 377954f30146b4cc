"""The `stunecs` command."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from .. import __version__
from ..ecs.checks import non_negative, whole
from ..ecs.errors import InvalidValueError, StunecsError
from ..play.graphics.camera import MAX_SCREEN
from ..play.replays import Player, built, rerecord, tape_for
from ..view import DisplayError, screenshot
from ..view.auto_camera import frame_bodies
from ..view.desktop.capture import picture_path
from ..view.fixed_timestep import play_headless, report
from ..view.pictures import GifWriter
from ..view.running import PLAYER
from ..view.running import play as play_in_window
from ..world import World
from . import catalogue, launcher
from .live import LiveGame
from .starter import quoted, write_starter

# How long a headless run lasts without --seconds: as if played, and by the clock.
_HEADLESS_SECONDS = 60.0
_HEADLESS_PATIENCE = 20.0
_GIF_SECONDS = 8.0

_WITHOUT_MENU = "lander"
_WINDOW_OPTIONS = ("fullscreen", "seconds", "screenshot", "record", "replay")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal has "²"
    try:
        options.command(options)
    except KeyboardInterrupt:
        return 130
    except (StunecsError, OSError) as error:
        if _is_from_users_code(error):
            raise
        print(f"stunecs: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("stunecs", description="Small 2D games with true physics.")
    parser.set_defaults(command=lambda _: parser.print_help())
    parser.add_argument("--version", action="version", version=f"stunecs {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    commands.add_parser("list", help="name the games and experiments").set_defaults(command=_list)

    play = commands.add_parser("play", help="play one of them, or your own")
    play.set_defaults(command=_play)
    option = play.add_argument
    option("name", nargs="?", help="a game, or your file or package; without it, a menu")
    option("--headless", action="store_true", help="open no window, and print the outcome")
    option("--seconds", type=_seconds, metavar="N", help="stop after N seconds of game time")
    option("--screenshot", type=Path, metavar="FILE", help="save the last frame as a picture")
    option("--gif", type=Path, metavar="FILE", help="play headless, and save the run as a GIF")
    option("--size", type=_size, metavar="WxH", help="the pixels of a headless picture or GIF")
    option("--record", type=Path, metavar="FILE", help="write the input to a file")
    option("--replay", type=Path, metavar="FILE", help="take the input from such a file")
    option("--fullscreen", action="store_true", help="fill the screen")

    again = commands.add_parser("rerecord", help="give a replay this release's checksums")
    again.set_defaults(command=_rerecord)
    again.add_argument("name", help="the game that was recorded, or its .py file")
    again.add_argument("old", type=Path, help="the replay to take the input from")
    again.add_argument("new", type=Path, help="the replay to write, which may be the same file")

    new = commands.add_parser("new", help="write a starter game with its tests")
    new.set_defaults(command=_new)
    new.add_argument("name", type=Path, help="the folder to make")

    export = commands.add_parser("export", help="make a game into a web site or a program")
    forms = export.add_subparsers(title="forms", metavar="FORM", required=True)
    web = forms.add_parser("web", help="a static site, and a zip for itch.io")
    desktop = forms.add_parser("desktop", help="a program that needs no Python, and its zip")
    for form, command in ((web, _export_web), (desktop, _export_desktop)):
        form.set_defaults(command=command)
        form.add_argument("game", metavar="GAME", help="a .py file, a package, or a bundled game")
        form.add_argument(
            "--out", type=Path, required=True, metavar="DIR", help="a new folder, or an old export"
        )
    option = web.add_argument
    option("--runtime", type=Path, metavar="DIR", help="carry this copy of Pyodide and NumPy")
    option("--serve", action="store_true", help="then serve the site on 127.0.0.1")
    return parser


def _seconds(text: str) -> float:
    try:
        return non_negative("seconds", float(text))
    except (ValueError, InvalidValueError):
        raise argparse.ArgumentTypeError(f"expected 0 or more seconds, not {text!r}") from None


def _size(text: str) -> tuple[int, int]:
    try:
        width, height = (whole("size", int(side), 1, MAX_SCREEN) for side in text.split("x"))
    except ValueError:
        expected = f"a size such as 480x300, each side at most {MAX_SCREEN}"
        raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}") from None
    return width, height


def _list(_: argparse.Namespace) -> None:
    games = catalogue.games()
    for name, summary in games.items():
        print(f"{name:<{max(map(len, games))}}  {summary}")


def _new(options: argparse.Namespace) -> None:
    game, tests = map(quoted, write_starter(options.name))
    print(f"Play it:  stunecs play {game}\nTest it:  pytest {tests}")


def _export_web(options: argparse.Namespace) -> None:
    from .export.web import export_web, serve

    export_web(options.game, options.out, options.runtime)
    if options.serve:
        serve(options.out)


def _export_desktop(options: argparse.Namespace) -> None:
    from .export.desktop import export_desktop

    export_desktop(options.game, options.out)


def _rerecord(options: argparse.Namespace) -> None:
    steps = rerecord(catalogue.builder(options.name), options.old, options.new)
    print(f"Wrote {steps} steps to {options.new}")


def _browse(options: argparse.Namespace) -> None:
    def play(name: str) -> None:
        _play(argparse.Namespace(**vars(options) | {"name": name}))

    if not options.headless:
        with suppress(DisplayError):  # which `play` then meets too, and explains
            shared = {key: getattr(options, key) for key in ("fullscreen", "seconds", "screenshot")}
            return launcher.browse(play, **shared)
    play(_WITHOUT_MENU)


def _play(options: argparse.Namespace) -> None:
    options.headless |= options.gif is not None
    if options.size and not options.headless:
        raise InvalidValueError("--size is for pictures taken with --headless or --gif")
    if options.name is None and options.replay:
        raise InvalidValueError("--replay needs the name of the game that was recorded")
    if options.name is None:
        return _browse(options)
    if options.screenshot:
        picture_path(options.screenshot)
    if game := _imported(options):
        # A run that is timed or taped must end with its error, and stay the same game.
        is_live = options.seconds is None and not (options.record or options.replay)
        _play_game(game.build, Path(options.name).stem, options, live=game if is_live else None)


def _imported(options: argparse.Namespace) -> LiveGame | None:
    """None for a script that builds a world and gives it to `run`, which has then been played."""
    played = []

    def play(world: World, title: str | None, on_open: object, **own: object) -> None:
        played.append(world)
        chosen = {name: value for name, value in vars(options).items() if value is not None}
        chosen["fullscreen"] = options.fullscreen or own["fullscreen"]
        merged = argparse.Namespace(**vars(options) | own | chosen)
        _play_game(world, title or Path(options.name).stem, merged, on_open=on_open)

    token = PLAYER.set(play)
    try:
        return LiveGame(options.name)
    except catalogue.NoBuildError:
        if played:
            return None
        raise
    finally:
        PLAYER.reset(token)


def _play_game(
    game: World | Callable[[], World], title: str, options: argparse.Namespace, **more: Any
) -> None:
    if not options.headless:
        given = {name: getattr(options, name) for name in _WINDOW_OPTIONS}
        try:
            return play_in_window(game, title, **given, **more)
        except DisplayError as error:
            print(f"stunecs: {error}; playing {options.name} headless", file=sys.stderr)
    _play_headless(game, options)


def _play_headless(game: World | Callable[[], World], options: argparse.Namespace) -> None:
    def make() -> World:
        return game if isinstance(game, World) else built(game)

    with ExitStack() as stack:
        if tape := tape_for(options.record, options.replay):
            stack.enter_context(closing(tape))
        world = tape.build(make) if tape else make()
        if world is not game:  # a script's own world stays open for the rest of it
            stack.enter_context(world)
        frame_bodies(world)  # as a window would, since the mouse is read through the camera
        seconds = options.seconds
        if seconds is None and isinstance(tape, Player):
            seconds = tape.seconds
        if options.gif:
            seconds = _GIF_SECONDS * world.time_scale if seconds is None else seconds
            gif = stack.enter_context(GifWriter(world, options.gif, seconds, options.size))
            play_headless(world, seconds, after_step=gif.after_step)
            gif.save()
        elif seconds is None:
            play_headless(world, _HEADLESS_SECONDS * world.time_scale, _HEADLESS_PATIENCE)
        else:
            play_headless(world, seconds)
        if isinstance(tape, Player) and not world.enabled:
            tape.require_the_end()
        print(report(world))
        if options.screenshot:
            screenshot(world, options.screenshot, size=options.size)


def _is_from_users_code(error: BaseException) -> bool:
    """Whether the traceback passes through a game, whose author then needs to see it."""
    trace = error.__traceback__
    while trace:
        module = trace.tb_frame.f_globals.get("__name__", "")
        if module.partition(".")[0] not in ("stunecs", "PIL", *sys.stdlib_module_names):
            return True
        trace = trace.tb_next
    return False
