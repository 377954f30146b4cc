"""`python -m stunecs.native` compiles the kernels whose libraries are stale or missing."""

import argparse
import subprocess
import sys

from . import sources
from .loader import chosen_variant
from .platforms import BROWSER, PLATFORMS, Target, host

_FIELDS = "stunecs.ecs.kernels"


def main() -> None:
    parser = argparse.ArgumentParser("python -m stunecs.native", description=__doc__)
    option = parser.add_argument
    option("platforms", nargs="*", metavar="PLATFORM", help=f"all, {', '.join(PLATFORMS)}")
    option("--checked", action="store_true", help="with bounds checks: STUNECS_KERNELS=checked")
    options = parser.parse_args()
    names = PLATFORMS if options.platforms == ["all"] else options.platforms
    if unknown := set(names) - set(PLATFORMS):
        parser.error(f"there is no platform {min(unknown)!r}; choose from {', '.join(PLATFORMS)}")
    usual = [host()] if options.checked else [host(), BROWSER]
    # Finding the other packages' digests imports them, and a module may make a component.
    first = Target(_FIELDS, sources.digest(_FIELDS), host(), chosen_variant())
    if not first.path.is_file():
        _compile([first], first.variant == "checked")
        sys.exit(subprocess.call([sys.executable, "-m", "stunecs.native", *sys.argv[1:]]))
    targets = sources.targets([PLATFORMS[name] for name in names] or usual, options.checked)
    if missing := [target for target in targets if not target.path.is_file()]:
        _compile(missing, options.checked)
    for target in targets:
        for stale in target.versions() - {target.path}:
            stale.unlink()


def _compile(targets: list[Target], checked: bool) -> None:
    print("compiling", *sorted({target.package for target in targets}), file=sys.stderr)
    try:
        from .compiler.libraries import write_libraries

        write_libraries(targets, checked)
    except ImportError as error:
        sys.exit(f'{error}; to compile the kernels, run `pip install -e ".[kernels]"`')
    except RuntimeError as error:
        sys.exit(str(error))


main()
