"""The code of the manual, and its example."""

import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_manual():
    for page in "README.md", "docs/python.md":
        blocks = re.findall(r"```python test\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert blocks
        exec(compile("\n".join(blocks), page, "exec"), {})


def test_the_example():
    assert runpy.run_path(str(ROOT / "docs/examples/resampling.py"))["main"]() == 0
