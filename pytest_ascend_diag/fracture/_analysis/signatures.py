"""Which names a package has, and what its functions take, from its syntax. Nothing is imported.

Whatever the syntax cannot settle, such as a compiled module's names, is unknown and not missing.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from inspect import Parameter, Signature
from typing import Literal

from .._readers.source import Sources
from .calls import syntax_tree

_KEEP_THE_SIGNATURE = ("staticmethod", "classmethod", "contextmanager", "cache", "lru_cache")
_MOST_ALIASES = 30


@dataclass(eq=False)
class _Scope:
    """A module or a class."""

    module: str
    is_class: bool = False
    # A definition, or the full name of what is imported or aliased. None for any other value.
    names: dict[str, _Scope | ast.FunctionDef | str | None] = field(default_factory=dict)
    # Modules imported with `*`, or base classes.
    inherits: list[str] = field(default_factory=list)
    exported: set[str] | None = None
    # It makes names as it runs.
    dynamic: bool = False


_Found = _Scope | tuple[ast.FunctionDef, _Scope] | Literal["missing", "unknown"]


class Signatures:
    def __init__(self, sources: Sources) -> None:
        self._modules, self.version = sources.modules, sources.version
        self._scope = functools.cache(self._parse)
        self._resolved = functools.cache(self._resolve)
        self.signature = functools.cache(self._signature)

    def exists(self, name: str) -> bool | None:
        found = self._resolved(name)
        return None if found == "unknown" else found != "missing"

    def is_class(self, name: str) -> bool:
        return isinstance(found := self._resolved(name), _Scope) and found.is_class

    def _signature(self, name: str) -> Signature | None:
        """Of a function, a constructor or a method, without `self`. None if it is unknown."""
        found = self._resolved(f"{name}.__init__" if self.is_class(name) else name)
        if not isinstance(found, tuple):
            return None
        function, scope = found
        decorators = [ast.unparse(node).partition("(")[0] for node in function.decorator_list]
        if not all(self._passes_arguments_on(scope, decorator) for decorator in decorators):
            return None
        parameters = list(_parameters(function.args))
        bound = scope.is_class and "staticmethod" not in decorators
        try:
            return Signature(parameters[bound:])
        except ValueError:
            return None

    def _passes_arguments_on(self, scope: _Scope, decorator: str) -> bool:
        found = self._resolved(f"{scope.module}.{decorator}")
        if not isinstance(found, tuple):
            return decorator.rpartition(".")[2] in _KEEP_THE_SIGNATURE
        # Once where its wrapper takes them, and once where it hands them over.
        return ast.unparse(found[0]).count("*args, **kwargs)") > 1

    def _resolve(self, name: str) -> _Found:
        return self._imported(name.replace(".", ":", 1), 0)

    def _member(self, scope: _Scope, name: str, depth: int, seen: set[_Scope]) -> _Found:
        seen.add(scope)
        inner = f"{scope.module}.{name}"
        is_module = not scope.is_class and inner in self._modules
        if name in scope.names and scope.names[name] != inner:
            value = scope.names[name]
            if isinstance(value, str):
                # The package imports it, so it is there, if only in a file that we cannot see.
                aliased = self._imported(value, depth + 1)
                return "unknown" if aliased == "missing" else aliased
            return (value, scope) if isinstance(value, ast.FunctionDef) else value or "unknown"
        unsure = scope.dynamic or name in scope.names or name.startswith("__")
        for parent in (self._imported(n, depth + 1) for n in reversed(scope.inherits)):
            if not isinstance(parent, _Scope):
                unsure = True
            elif parent not in seen and (parent.exported is None or name in parent.exported):
                found = self._member(parent, name, depth + 1, seen)
                if not isinstance(found, str):
                    return found
                unsure |= found == "unknown"
        return self._scope(inner) if is_module else "unknown" if unsure else "missing"

    def _imported(self, name: str, depth: int) -> _Found:
        """`name` is `module:member`, as an import finds a module even where a function hides it."""
        module, _, member = name.partition(":")
        if module not in self._modules or depth > _MOST_ALIASES:
            return "unknown"
        found: _Found = self._scope(module)
        for part in filter(None, member.split(".")):
            if not isinstance(found, _Scope):
                return "missing" if found == "missing" else "unknown"
            found = self._member(found, part, depth, set())
        return found

    def _parse(self, module: str) -> _Scope:
        file, content = self._modules[module]
        if content is None or (tree := syntax_tree(content)) is None:
            return _Scope(module, dynamic=True)
        scope = _Scope(module, dynamic=b"globals()" in content or b"sys.modules[" in content)
        package = module if file.endswith("__init__.py") else module.rpartition(".")[0]
        _fill(scope, tree.body, package)
        return scope


def _fill(scope: _Scope, body: list[ast.stmt], package: str) -> None:
    for node in body:
        if isinstance(node, ast.FunctionDef):
            scope.names[node.name] = node
            scope.dynamic |= node.name == "__getattr__"
        elif isinstance(node, ast.ClassDef):
            scope.names[node.name] = _class(node, scope.module, package)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            _import(scope, node, package)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            _assign(scope, node)
        elif isinstance(node, ast.AsyncFunctionDef):
            scope.names[node.name] = None
        else:
            nested = [*getattr(node, "handlers", ()), node]
            for part in ("body", "orelse", "finalbody"):
                _fill(scope, [s for block in nested for s in getattr(block, part, ())], package)


def _class(node: ast.ClassDef, module: str, package: str) -> _Scope:
    scope = _Scope(module, is_class=True, dynamic=bool(node.decorator_list or node.keywords))
    scope.inherits = [f"{module}:{ast.unparse(base)}" for base in node.bases]
    _fill(scope, node.body, package)
    # What its methods store on an instance.
    for stored in ast.walk(node):
        if isinstance(stored, ast.Attribute) and isinstance(stored.ctx, ast.Store):
            scope.names.setdefault(stored.attr, None)
    return scope


def _import(scope: _Scope, node: ast.Import | ast.ImportFrom, package: str) -> None:
    for alias in node.names:
        if isinstance(node, ast.Import):
            top = alias.name.partition(".")[0]
            scope.names[alias.asname or top] = alias.name if alias.asname else top
            continue
        base = package.rsplit(".", node.level - 1)[0] if node.level else ""
        module = ".".join(filter(None, (base, node.module)))
        if alias.name == "*":
            scope.inherits.append(module)
        else:
            # What a package imports from itself is one of its modules.
            joint = "." if module == scope.module else ":"
            scope.names[alias.asname or alias.name] = f"{module}{joint}{alias.name}"


def _assign(scope: _Scope, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> None:
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        if isinstance(target, ast.Name) and target.id == "__all__":
            listed = isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.Tuple)
            items = getattr(node.value, "elts", ())
            plain = listed and all(isinstance(item, ast.Constant) for item in items)
            scope.exported = {item.value for item in items} if plain else None
        elif isinstance(target, ast.Name) and isinstance(node.value, ast.Name | ast.Attribute):
            scope.names[target.id] = f"{scope.module}:{ast.unparse(node.value)}"
        else:
            stored = (n for n in ast.walk(target) if isinstance(n, ast.Name))
            scope.names |= {n.id: None for n in stored if isinstance(n.ctx, ast.Store)}


def _parameters(given: ast.arguments) -> Iterator[Parameter]:
    plain = [*given.posonlyargs, *given.args]
    for at, argument in enumerate(plain):
        only = at < len(given.posonlyargs)
        kind = Parameter.POSITIONAL_ONLY if only else Parameter.POSITIONAL_OR_KEYWORD
        optional = at >= len(plain) - len(given.defaults)
        yield Parameter(argument.arg, kind, default=... if optional else Parameter.empty)
    if given.vararg:
        yield Parameter(given.vararg.arg, Parameter.VAR_POSITIONAL)
    for argument, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        value = ... if default else Parameter.empty
        yield Parameter(argument.arg, Parameter.KEYWORD_ONLY, default=value)
    if given.kwarg:
        yield Parameter(given.kwarg.arg, Parameter.VAR_KEYWORD)
