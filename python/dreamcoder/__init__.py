"""A program synthesizer that learns its own language.

Write a `Language` of a few annotated functions, and some `Task`s. `learn` finds programs for
them, refactors those into a library and trains a network, and its `Model` solves new tasks.
"""

from ._arc import ArcResult, arc
from ._compress import compress
from ._language import Language
from ._learn import learn
from ._model import Attempt, Model, load, solve
from ._native import __version__
from ._session import DreamcoderWarning
from ._solution import Invention, Library, Solution
from ._task import Task, read_tasks

__all__ = [
    "ArcResult",
    "Attempt",
    "DreamcoderWarning",
    "Invention",
    "Language",
    "Library",
    "Model",
    "Solution",
    "Task",
    "__version__",
    "arc",
    "compress",
    "learn",
    "load",
    "read_tasks",
    "solve",
]
