"""Writes a game as a static site, and that as a zip."""

from __future__ import annotations

import html
import json
import sys
import zipfile
from contextlib import suppress
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from string import Template
from typing import Any, ClassVar

from ...play.assets import AssetError
from ...play.exported import INDEX, key_of
from ...play.storage.identity import Identity
from ...view import web
from . import portability, runtime
from .errors import refuse
from .files import files_of, print_files
from .folder import replacing_export, written_in, zip_all
from .framework import framework_files
from .game import Game
from .game_id import identity_of, keep_identity
from .icon import icon_of
from .media import Media
from .spare_sounds import spare_for

_SITE = Path(web.__file__).with_name("site")
_PACKAGES = "/lib/python3.14/site-packages"
_PORT = 8765
_MOST_FOR_ITCH = 200_000_000
"""The bytes that itch.io takes in one file."""


def export_web(name: str, out: Path, runtime_folder: Path | None = None) -> None:
    game = Game.find(name)
    written_in(out)
    identity = identity_of(game)
    # A bundled game is a part of stunecs, and a save names its classes accordingly.
    base = _PACKAGES if game.prefix else "/game"
    places = {path: f"{base}/{game.place(path)}" for path in files_of(game)}
    problems, media = portability.problems_of(game), Media()
    for path, place in places.items():
        try:
            media.add(path, place)
        except AssetError as error:
            problems.append(str(error))
    refuse(f"{game.name} cannot run in a browser", problems)
    python = runtime.copied(runtime_folder) if runtime_folder else runtime.distributed()
    archive = _zipped(
        {f"{_PACKAGES}/{file}": data for file, data in framework_files().items()}
        | {place: path.read_bytes() for path, place in places.items()}
        | {INDEX: json.dumps(media.index).encode(), **media.converted}
    )
    sounds = {sound["file"] for sound in media.index["sound"].values()}
    spares = {at: one for path, at in places.items() if at in sounds and (one := spare_for(path))}
    site = _page(game, identity, places[game.entry.path], archive, python, spares) | python.files
    with replacing_export(out) as draft:
        for file, data in site.items():
            (draft / file).parent.mkdir(exist_ok=True)
            (draft / file).write_bytes(data)
        zip_all(draft, zip_name := f"{game.name}-web.zip")
        keep_identity(game, identity)
    print_files(game, [*places])
    for note in portability.notes_on(game):
        print(f"note: {note}", file=sys.stderr)
    if len(archive) > _MOST_FOR_ITCH:
        note = f"its files come to {len(archive) / 1e6:.0f} MB, and itch.io takes at most 200 MB"
        print(f"note: {note}", file=sys.stderr)
    size = sum(map(len, site.values())) / 1e6
    more = "" if runtime_folder else f", and loads Pyodide {runtime.PYODIDE} from cdn.jsdelivr.net"
    print(f"The site:     {out / 'index.html'} (it has {size:.1f} MB{more})")
    print(f"For itch.io:  {out / zip_name}")


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(data := BytesIO(), "w") as archive:
        for name, contents in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name.lstrip("/")), contents, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _page(
    game: Game,
    identity: Identity,
    script: str,
    archive: bytes,
    python: runtime.Runtime,
    spares: dict[str, tuple[str, bytes]] | None = None,
) -> dict[str, bytes]:
    """`spares` are second copies of sounds, by the places of the first."""
    files = {path.name: path.read_bytes() for path in sorted(_SITE.glob("*.*"))}
    template = Template(files.pop("index.html").decode())
    sizes = {name: len(data) for name, data in files.items() if not name.endswith(".py")}
    icon, picture = icon_of(game)
    files |= {"game.zip": archive, icon: picture}
    spare_names = {}
    for number, (place, (suffix, data)) in enumerate((spares or {}).items()):
        spare_names[place] = f"sound-{number}{suffix}"
        files[spare_names[place]] = data
    # Named by its contents, so that no cache mixes two versions.
    folder = f"game-{key_of(b''.join(files.values()))[:8]}"
    entry = {"module": game.entry.name, "file": script, "as_main": game.runs_itself}
    settings = {
        "id": identity.id,
        "name": identity.former_store,  # by which release 0.2.0 kept the game's files
        "entry": entry | {"title": game.title},
        "archive": f"{folder}/game.zip",
        "sha256": {
            "archive": sha256(archive).hexdigest(),
            "customs": sha256(files["sitecustomize.py"]).hexdigest(),
        },
        "spares": {place: f"{folder}/{name}" for place, name in spare_names.items()},
        "runtime": python.settings,
        "bytes": python.size + len(archive),
    }
    page = template.substitute(
        title=html.escape(game.title),
        folder=folder,
        icon=icon,
        sizes=json.dumps({f"{folder}/{name}": size for name, size in sizes.items()}),
        settings=json.dumps(settings).replace("<", "\\u003c"),
    )
    files = {f"{folder}/{name}": data for name, data in files.items()}
    return files | {"index.html": page.encode(errors="replace")}


class _Handler(SimpleHTTPRequestHandler):
    # Windows' registry may give scripts a type that browsers refuse.
    extensions_map: ClassVar = {".js": "text/javascript", ".mjs": "text/javascript"}  # type: ignore[misc]

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def server_for(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))


def serve(folder: Path) -> None:
    """On the same port whenever that is free, since a browser keeps saves by the port."""
    try:
        server = server_for(folder, _PORT)
    except OSError:
        server = server_for(folder)
    with server, suppress(KeyboardInterrupt):
        print(f"Play it at http://127.0.0.1:{server.server_port}/ (Ctrl-C stops)", flush=True)
        server.serve_forever()
