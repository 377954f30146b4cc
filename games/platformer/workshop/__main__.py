from pathlib import Path

from ..._synth import write
from . import figures, landscape, maps, sounds

GAME = Path(__file__).parents[1]


def main() -> None:
    for name, picture in (figures.sheets() | landscape.pictures()).items():
        picture.save(GAME / "images" / f"{name}.png", optimize=True)
    for name, text in maps.files().items():
        (GAME / "levels" / name).write_text(text, encoding="utf-8")
    write(str(GAME / "__init__.py"), sounds.all_sounds())


if __name__ == "__main__":
    main()
