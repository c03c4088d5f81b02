"""Showing things in Jupyter."""

from __future__ import annotations

import base64
import html
import sys
import time
from collections.abc import Iterable, Sequence

#: The least seconds between two updates of a bar.
_PERIOD = 0.1


def is_active() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


class Bar:
    """A progress bar that is updated in place, and needs no widgets."""

    def __init__(self) -> None:
        self._activity, self._shown_at = "starting", 0.0
        display = sys.modules["IPython"].display.display
        self._handle = display(self._render(0, 0), raw=True, display_id=True)

    def __call__(self, activity: str | None, done: int, total: int) -> None:
        is_new = activity not in (None, self._activity)
        self._activity = activity or self._activity
        if is_new or done == total or time.monotonic() > self._shown_at + _PERIOD:
            self._shown_at = time.monotonic()
            self._handle.update(self._render(done, total), raw=True)

    def _render(self, done: int, total: int) -> dict[str, str]:
        text = f"{self._activity}: {done} of {total}" if total else self._activity
        amount = f' value="{done}" max="{total}"' if total else ""
        return {"text/plain": text, "text/html": f"<progress{amount}></progress> {escape(text)}"}


def escape(text: object) -> str:
    """Notebooks read text between dollar signs as mathematics, unless they are apart."""
    return html.escape(str(text)).replace("$", "<span>$</span>")


def code(text: object) -> str:
    return f"<code>{html.escape(str(text))}</code>"


def image(svg: str) -> str:
    """As an image, in which no script runs."""
    return f'<img src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are HTML already."""

    def row(tag: str, cells: Sequence[str]) -> str:
        return "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in rows)
    return f"<table><thead><tr>{row('th', headings)}</tr></thead><tbody>{body}</tbody></table>"
