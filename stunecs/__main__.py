"""`python -m stunecs`."""

from .cli import main

raise SystemExit(main())
