from pathlib import Path

from ..._synth import write
from . import figures, frames, landscape, letters, maps, sounds

GAME = Path(__file__).parents[1]


def main() -> None:
    pictures = figures.sheets() | frames.pictures() | landscape.pictures()
    for name, picture in (pictures | {"signs": letters.picture()}).items():
        picture.save(GAME / "images" / f"{name}.png", optimize=True)
    (GAME / "fonts" / "signs.fnt").write_text(letters.descriptor(), encoding="utf-8")
    for name, text in maps.files().items():
        (GAME / "levels" / name).write_text(text, encoding="utf-8")
    write(str(GAME / "__init__.py"), sounds.all_sounds())


if __name__ == "__main__":
    main()
