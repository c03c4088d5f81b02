"""The manual's code runs, and prints what the manual says."""

import re
import sys
import textwrap

import pytest
from languages import ROOT, run


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["tutorial.md", "python.md", "clusters.md"])
def test_the_python_blocks_run(page, folder):
    (folder / "page.py").write_text("\n".join(blocks(page, "python")))
    result = run(sys.executable, "page.py")
    assert result.stdout == "".join(blocks(page, "text")), result.stderr
    assert "DreamcoderWarning" not in result.stderr
    if page == "tutorial.md":
        assert "data:image/svg+xml" in (folder / "runs/tunes/report.html").read_text()


def test_the_rust_blocks_are_the_example_that_cargo_tests():
    example = (ROOT / "crates/dreamcoder/examples/tunes.rs").read_text()
    found = blocks("tutorial.md", "rust")
    assert found
    assert all(block in example or textwrap.indent(block, "    ") in example for block in found)
