"""A language, fixed for one piece of work."""

from __future__ import annotations

import json
import math
import os
import types
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._language import Language, Member
from ._types import FOREIGN, SHARED, Type


@dataclass(frozen=True)
class Manifest:
    """What a run folder says of its language."""

    domain: str
    order: list[str]
    paper: bool

    @staticmethod
    def read(folder: str | os.PathLike[str]) -> Manifest:
        file = Path(folder) / "run.json"
        try:
            stored = json.loads(file.read_bytes())
            order = [one["name"] for one in stored["primitives"]]
            # Before format 4, the paper's was the only version of its languages.
            return Manifest(stored["domain"], order, stored.get("paper", True))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{file}: it is damaged, or of a newer release: {error!r}") from None


class Compiled:
    """A language as it was when some work began, with its native half.

    For a stored run, whose `manifest` is given, it has the run's order of primitives and the run's
    version of its base.
    """

    def __init__(self, language: Language | str, manifest: Manifest | None = None) -> None:
        if isinstance(language, str):
            language = Language(language)
        elif not isinstance(language, Language):
            raise TypeError(f"expected a Language or the name of a built-in one, not {language!r}")
        places = {name: place for place, name in enumerate(manifest.order if manifest else [])}
        was_paper = manifest and manifest.paper and _native.is_in_paper(language.base or "")
        self.paper = language.paper or bool(was_paper)
        members = sorted(language._members.values(), key=lambda one: places.get(one.name, math.inf))
        self.members = {member.name: member for member in members}
        self.name, self.base, self.timeout = language.name, language.base, language.timeout
        self.hooks, self.codec = dict(language._hooks), language._codec
        self.has_characters = language._has_characters
        self.vocabulary = language._vocabulary()
        self._native_names = SHARED | language._inherited_names()
        self._connect()

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "native"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._connect()

    @property
    def types_its_tasks(self) -> bool:
        """Whether Python finds and checks the types of tasks. Some domains have their own rules."""
        own = (FOREIGN in self.spell(member.type) for member in self.members.values())
        is_plain = self.base in (None, "list", "text", "origami")
        return is_plain or "likelihood" in self.hooks or any(own)

    def spell(self, type: Type) -> str:
        """`type` as the engine knows it."""

        def convert(type: Type) -> Type:
            if type.name == "str" and self.has_characters:
                return type
            is_native = type.is_variable or type.name in self._native_names
            name = type.name if is_native else FOREIGN + type.name
            return Type(name, tuple(map(convert, type.arguments)))

        return str(convert(type))

    def _connect(self) -> None:
        members = [
            types.SimpleNamespace(
                **{**vars(member), "value": _uncurried(member)},
                spelled_type=self.spell(member.type),
            )
            for member in self.members.values()
        ]
        base = None if self.base is None else (self.base, self.paper)
        self.native = _native.Language(
            self.name, base, members, self.hooks, self.codec, self.has_characters, self.timeout
        )


def _uncurried(member: Member) -> Any:
    function, taken = member.value, member.taken
    if member.kind != "function" or taken == len(member.type.parameters):
        return function
    return lambda *arguments: function(*arguments[:taken])(*arguments[taken:])
