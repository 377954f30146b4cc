import json
from pathlib import Path

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

from stunecs import film

NOTEBOOK = Path(__file__).parents[2] / "docs" / "lab.ipynb"


def test_each_cell_of_the_notebook_shows_its_result(offscreen):
    names, shown = {}, []
    for cell in json.loads(NOTEBOOK.read_bytes())["cells"][1:]:
        *lines, last = cell["source"]
        exec("".join(lines), names)
        shown.append(DisplayFormatter().format(result := eval(last, names))[0])
    assert shown[0]["image/png"]
    assert "data:image/gif" in shown[1]["text/html"]
    assert "data:image/png" in shown[2]["text/html"]
    assert list(result["x"]) == pytest.approx(
        3 * np.cos(3 * result["time (s)"].to_numpy()), abs=0.1
    )
    assert film(names["world"], 0.1).startswith(b"GIF")
    names["world"].close()
