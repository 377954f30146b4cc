"""Tells media and levels from other files, and those from what must never be published."""

import re
from pathlib import Path

from ...play.assets import SUFFIXES
from ...play.graphics import atlas_files
from .folder import MARKER

IMAGES = (*SUFFIXES["image"], ".tga", ".tif", ".tiff", ".dds")
SOUNDS = (*SUFFIXES["sound"], ".opus", ".aif", ".aiff")
EDITORS = (".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".ldtk", ".ldtkl", ".world")
"""Tiled's and LDtk's own files."""
MEDIA = (*IMAGES, *SOUNDS, *SUFFIXES["font"], *EDITORS)
"""A file with one of these suffixes is of no use but to a game."""
PLAIN = (".txt", *atlas_files.SUFFIXES)
"""A file with one of these may be a level or an atlas, or anything else."""
LINKING = (*EDITORS, *atlas_files.SUFFIXES)
"""Levels and atlases, which name other files."""

_HEAD = 2**20  # bytes that are read to tell a file's kind
_LEVEL_OR_ATLAS = re.compile(
    rb'"(?:tilewidth|tiledversion|frames|textures|__header__|jsonVersion|onlyShowAdjacentMaps)"'
    rb"|<(?:map|tileset|TextureAtlas)\b|<key>frames</key>|\n[ \t]{0,9}(?:bounds|xy): ?\d+, ?\d+"
    rb"|<common\s+lineHeight"
)
_LICENCE = re.compile(r"(?i)(.*[-_ ])?(licen[cs]e|copying|ofl)([-_ ].*)?(\.txt|\.md)?")

_KEY_SUFFIXES = (
    ".pem",
    ".key",
    ".p8",
    ".p12",
    ".pfx",
    ".ppk",
    ".jks",
    ".keystore",
    ".kdbx",
    ".env",
)
_KEY_NAME = re.compile(
    r"(?i)(.*[-_ .])?(secrets?|credentials?|creds|passwords?|passwd|tokens?|(api|private).?keys?)"
    r"|(client.secret|service.?account|id_(rsa|dsa|ecdsa|ed25519)).*"
)
# A private key, or a token of AWS, GitHub, Slack, Stripe or an AI service. The look-behind keeps
# it from matching in the midst of Base64.
_KEY = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----|PuTTY-User-Key-File|(?<![\w+/-])(?:"
    rb"AKIA[A-Z2-7]{16}(?![\w+/=])|gh[pousr]_\w{36}|github_pat_\w{22}|xox[abp]-\d[\w-]{20}"
    rb"|sk_live_\w{20}|sk-(?:proj|ant)-[\w-]{20})"
)
_KEY_SETTING = re.compile(
    rb"""(?i)(?:api.?key|secret(?:.?key)?|password|token)["']?\s*[:=]\s*["']?(?=\S*\d)[\w+/-]{16}"""
)

_BACKUP_SUFFIX = re.compile(
    r"(?i).*(~|\.(bak\d*|backup|old|orig|sw[op]|te?mp|autosave|log)(\.\w+)?)|#.*#"
)
_BACKUP_NAME = re.compile(
    r"(?i)copy of .*|.*[-_ ]copy( ?\(?\d+\)?)?|.*\((.* )?copy\b.*\)|(.*[-_ .])?backups?([-_ .].*)?"
)


def is_media(path: Path) -> bool:
    return path.suffix.lower() in MEDIA


def is_level_or_atlas(path: Path) -> bool:
    """Whether it is a file of one of those kinds that an editor wrote."""
    return path.suffix.lower() in atlas_files.SUFFIXES and bool(_LEVEL_OR_ATLAS.search(_head(path)))


def is_licence(path: Path) -> bool:
    """The licences of most fonts and art ask to be passed on with them."""
    return bool(_LICENCE.fullmatch(path.name))


def is_save(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12) == b"stunecs save"


def is_foreign(folder: Path) -> bool:
    """Whether it holds an earlier export or a Python environment."""
    signs = (MARKER, "pyvenv.cfg", "conda-meta")
    is_known = folder.name in ("__pycache__", "__MACOSX", "site-packages", "node_modules")
    return is_known or any((folder / sign).exists() for sign in signs)


def is_backup_folder(name: str) -> bool:
    return name.lower() == "old" or bool(
        _BACKUP_NAME.fullmatch(name) or _BACKUP_SUFFIX.fullmatch(name)
    )


def line_of_key(path: Path) -> int | None:
    """Where a file has a private key or a well-known kind of access token."""
    found = _KEY.search(text := _head(path))
    return text.count(b"\n", 0, found.start()) + 1 if found else None


def why_private(root: Path, way: Path, *, is_named: bool, is_level: bool) -> str | None:
    """Why the file `root / way` must stay behind, if it must.

    A file that the game names in full is no backup for being called "hero copy.png", and a level
    is no key for being called "secret.txt".
    """
    path = root / way
    if any(part.startswith(".") for part in way.parts):
        return "it is hidden"
    if _BACKUP_SUFFIX.fullmatch(path.name) and not (is_named and is_media(path)):
        return "it is a backup or a log"
    if not is_named and (
        _BACKUP_NAME.fullmatch(path.stem) or any(map(is_backup_folder, way.parts[:-1]))
    ):
        return "it looks like a backup"
    if is_media(path) or is_level_or_atlas(path):
        return None
    has_key_name = _KEY_NAME.fullmatch(path.stem) and not is_level
    if path.suffix.lower() in _KEY_SUFFIXES or has_key_name:
        return "its name is that of a key or a password"
    if line_of_key(path) or _KEY_SETTING.search(_head(path)):
        return "it holds a key or a password"
    return "its name is that of a key" if path.stem.lower() == "keys" and not is_named else None


def _head(path: Path) -> bytes:
    """Without nulls, so that the patterns also match text that was saved as UTF-16."""
    with path.open("rb") as file:
        return file.read(_HEAD).replace(b"\0", b"")
