"""Programs as plain Python source."""

from __future__ import annotations

import ast
import json
import keyword
import re
from collections.abc import Callable
from typing import Any

from . import _native
from ._compiled import Compiled
from ._language import Member
from ._templates import EXPORTABLE, HELPERS, PAPER_TEMPLATES, TEMPLATES
from ._types import Type

_IMMUTABLE = ("int", "real", "bool", "str", "char")
#: The names that generated code needs for itself.
_RESERVED = frozenset({*HELPERS, "program", "deepcopy", "list", "len", "map", "range", "zip"})


class Source:
    """The source of one program, and the user's objects that it names.

    Where strings are lists of characters, they are so inside the program too. If it `is_copying`,
    the user's primitives get copies of their arguments.
    """

    def __init__(self, program: _native.Program, language: Compiled, is_copying: bool) -> None:
        if language.base is not None and language.base not in EXPORTABLE:
            raise NotImplementedError(
                f"programs of {language.base} have no Python form: call the solution instead"
            )
        self._language, self._is_copying = language, is_copying
        self._helpers: dict[str, str] = {}
        self.needs: dict[str, Any] = {}
        definitions = json.loads(program.definitions())
        self._taken = set(_RESERVED if language.base else {"program", "deepcopy"})
        if any(member.kind == "lookup" for member in language.members.values()):
            self._taken |= {"dict", "list", "loads"}
        self._names = {
            name: self._fresh(_suggestion(one)) for name, one in language.members.items()
        }
        self._inventions = {name: self._fresh(name) for name, _ in definitions[:-1]}

        functions = [self._define(self._inventions[name], tree) for name, tree in definitions[:-1]]
        functions.append(self._define("program", definitions[-1][1], program.spelled_type()))
        tidy = [ast.unparse(ast.parse(function)) for function in functions]
        heading = f"# It uses your {', '.join(self.needs)}.\n" if self.needs else ""
        imports_first = sorted(self._helpers.values(), key=lambda text: text.startswith("def"))
        self.text = heading + "\n\n\n".join([*imports_first, *tidy]) + "\n"

    def function(self) -> Callable[..., Any]:
        namespace = dict(self.needs)
        exec(compile(self.text, "<solution>", "exec"), namespace)
        function: Callable[..., Any] = namespace["program"]
        return function

    def _define(self, name: str, tree: Any, spelled_type: str | None = None) -> str:
        variables, body = tree[1:] if _is_lambda(tree) else ([], tree)
        parameters, result = list(map(self._variable, variables)), self._expression(body)
        lines = [f"def {name}({', '.join(parameters)}):"]
        if spelled_type is not None:
            type = Type.parse(spelled_type)
            for parameter, own in zip(parameters, type.parameters, strict=False):
                if (converted := self._convert(parameter, own, inward=True)) != parameter:
                    lines.append(f"{parameter} = {converted}")
            result = self._convert(result, type.result, inward=False)
        return "\n    ".join([*lines, f"return {result}"])

    def _expression(self, tree: Any) -> str:
        if _is_lambda(tree):
            parameters = ", ".join(map(self._variable, tree[1]))
            return f"(lambda {parameters}: {self._expression(tree[2])})"
        head, *operands = tree if isinstance(tree, list) else [tree]
        arguments = list(map(self._expression, operands))
        match head:
            case {"variable": name} if not arguments:
                return self._variable(name)
            case {"literal": value}:
                return f"list({value!r})" if isinstance(value, str) else f"({value!r})"
            case {"invention": name}:
                return _call(self._inventions[name], arguments)
            case {"primitive": name} if name in self._language.members:
                return self._own(self._language.members[name], arguments)
            case {"primitive": name}:
                template = (TEMPLATES | (PAPER_TEMPLATES if self._language.paper else {}))[name]
                if (helper := template.partition("(")[0]) in HELPERS:
                    self._helpers[helper] = HELPERS[helper]
                return f"({template.format(*arguments)})"
        return _call(self._expression(head), arguments)

    def _own(self, member: Member, arguments: list[str]) -> str:
        name = self._names[member.name]
        if member.kind == "conditional":
            return f"({TEMPLATES['if'].format(*arguments)})"
        if member.kind == "lookup":
            self._helpers["loads"] = "from json import loads"
            key = self._convert(arguments[1], member.type.parameters[0], inward=False)
            found = f"dict(loads(''.join({arguments[0]})))[{key}]"
            return self._convert(found, member.type.result, inward=True)
        if member.kind == "constant" and _is_literal(member.value):
            return self._convert(f"({member.value!r})", member.type, inward=True)
        self.needs[name] = member.value
        if member.kind == "constant":
            return self._convert(self._copied(name, member.type), member.type, inward=True)
        pairs = zip(arguments, member.type.parameters, strict=True)
        given = [self._copied(self._convert(x, type, inward=False), type) for x, type in pairs]
        call, rest = _call(name, given[: member.taken]), given[member.taken :]
        return self._convert(_call(call, rest) if rest else call, member.type.result, inward=True)

    def _copied(self, code: str, type: Type) -> str:
        if not self._is_copying or type.result.name in _IMMUTABLE:
            return code
        self._helpers["deepcopy"] = "from copy import deepcopy"
        return f"(lambda *_: deepcopy({code}(*_)))" if type.is_function else f"deepcopy({code})"

    def _convert(self, code: str, type: Type, inward: bool) -> str:
        """Between Python's strings and lists of characters."""
        if not self._language.has_characters or Type("str") not in type.parts():
            return code
        if type.name == "str":
            return f"[*{code}]" if inward else f"''.join({code})"
        if type.name == "list":
            return f"[{self._convert('_', type.arguments[0], inward)} for _ in {code}]"
        if not type.is_function:
            return code
        names = [f"_{position}" for position in range(len(type.parameters))]
        given = [
            self._convert(x, own, not inward) for x, own in zip(names, type.parameters, strict=True)
        ]
        return (
            f"(lambda {', '.join(names)}: {self._convert(_call(code, given), type.result, inward)})"
        )

    def _variable(self, name: str) -> str:
        name = name.rstrip("'") + (str(name.count("'") + 1) if "'" in name else "")
        while name in self._taken:
            name += "_"
        return name

    def _fresh(self, name: str) -> str:
        while name in self._taken or keyword.iskeyword(name):
            name += "_"
        self._taken.add(name)
        return name


def _suggestion(member: Member) -> str:
    own = getattr(member.value, "__name__", "") if member.kind == "function" else ""
    if own.isidentifier():
        return own
    name = re.sub(r"[^A-Za-z0-9_]", "_", member.name)
    return name if name[0].isalpha() else f"p{name}"


def _is_lambda(tree: Any) -> bool:
    return isinstance(tree, list) and tree[0] == "λ"


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_is_literal, value))
    return type(value) in (int, bool, str) or (type(value) is float and value - value == 0)


def _call(function: str, arguments: list[str]) -> str:
    return f"{function}({', '.join(arguments)})"
