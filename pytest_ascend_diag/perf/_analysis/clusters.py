"""Sorts a component's kernels into clusters, by the user's rules or by ours."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from pathlib import Path

from ..._model.errors import InputError
from ..._model.text import say
from .._readers.kernels import Kernel
from .._readers.roles import FUSED_EXCHANGE, Role
from .._readers.user_files import Cluster, NetworkSpec, Rule
from .._settings import OutlierSize
from .movement import ANY_MOVEMENT
from .outliers import OutlierTest
from .sections import ComponentStats
from .set_up import SetUp
from .structure.model import Component

_PATTERN_SECONDS = 1.0
# The first that fits wins, so fused kernels come before their parts.
_DEFAULTS = {
    "communication": f"{Role.COMMUNICATION.value}|{FUSED_EXCHANGE}",
    "rope": f"{Role.ROTARY.value}|^(cos|sin)$",
    "norm": f"{Role.NORM.value}|^(pows?|reducemean.?|rsqrt)$",
    "attention": f"{Role.ATTENTION.value}|indexer",
    "experts": Role.EXPERTS.value,
    "routing": f"{Role.ROUTING.value}|top_?k",
    "matmul": f"{Role.MATMUL.value}|{Role.FEED_FORWARD.value}",
    "softmax": Role.SOFTMAX.value,
    "activation": Role.ACTIVATION.value,
    "quantisation": "quant",
    "movement": ANY_MOVEMENT,
}


class Clustering:
    """Where the user's rules fail, ours stand in, so that there is still a report."""

    def __init__(self, components: list[Component], set_up: SetUp, size: OutlierSize) -> None:
        self._set_up, self._size = set_up, size
        self._instances: dict[str, list[Component]] = {}
        for component in components:
            self._instances.setdefault(component.type, []).append(component)
        self.problem: InputError | None = None
        try:
            self._apply(set_up.rules)
        except InputError as problem:
            self.problem = problem
            self._apply(None)

    def _apply(self, own: NetworkSpec | None) -> None:
        rules = own or NetworkSpec.model_construct(component_clusters={})
        clusters, test = dict(rules.component_clusters), OutlierTest(rules.outlier, self._size)
        sorters: dict[str, Callable[[Kernel], str | None]] = {}
        for name, instances in self._instances.items():
            if name in clusters:
                sorters[name] = _Sorter(clusters[name], self._set_up.path(NetworkSpec)).cluster_of
            else:
                clusters[name] = _default_clusters([k for one in instances for k in one.timed])
                sorters[name] = lambda kernel: default_cluster(kernel.operator)
        self.rules = rules.model_copy(update={"component_clusters": clusters})
        self.sections = [
            ComponentStats(self._instances[name], listed, sorters[name], test)
            for name, listed in clusters.items()
            if name in sorters
        ]


class _Sorter:
    """By the user's rules."""

    def __init__(self, clusters: list[Cluster], path: Path) -> None:
        self._clusters, self._path = clusters, path
        self._known: dict[tuple[str, str, str], str | None] = {}

    def cluster_of(self, kernel: Kernel) -> str | None:
        key = kernel.operator, kernel.input_shapes, kernel.output_shapes
        if key not in self._known:
            fitting = (c for c in self._clusters if any(self._fits(r, kernel) for r in c.rules))
            self._known[key] = next((cluster.cluster for cluster in fitting), None)
        return self._known[key]

    def _fits(self, rule: Rule, kernel: Kernel) -> bool:
        return rule.catch_all or (
            rule.op_name in (None, kernel.name, kernel.operator)
            and (rule.input_shapes_contains or "") in kernel.input_shapes
            and (rule.output_shapes_contains or "") in kernel.output_shapes
            and any(
                self._holds(rule.op_name_regex, name) for name in {kernel.name, kernel.operator}
            )
            and self._holds(rule.input_shapes_regex, kernel.input_shapes)
            and self._holds(rule.output_shapes_regex, kernel.output_shapes)
        )

    def _holds(self, pattern: str | None, text: str) -> bool:
        if pattern is None:
            return True
        # Imported here, since a run with the default clusters does without it.
        import regex

        try:
            return bool(regex.search(pattern, text, timeout=_PATTERN_SECONDS))
        except TimeoutError:
            problem = say("the pattern `{pattern}` takes too long.", pattern=pattern)
            raise InputError(self._path, problem, say("Simplify its repetitions.")) from None


@functools.lru_cache(maxsize=1 << 14)
def default_cluster(operator: str) -> str:
    fitting = (name for name, found in _DEFAULTS.items() if re.search(found, operator, re.I))
    return next(fitting, "other")


def _default_clusters(kernels: list[Kernel]) -> list[Cluster]:
    """Those that some of `kernels` fall into, and one for whatever else may come."""
    used = set(map(default_cluster, {kernel.operator for kernel in kernels}))
    # To validate a pattern is to compile it, which is slow.
    rules = {
        name: Rule.model_construct(op_name_regex=f"(?i){pattern}")
        for name, pattern in _DEFAULTS.items()
        if name in used
    }
    rules["other"] = Rule.model_construct(catch_all=True)
    return [Cluster.model_construct(cluster=name, rules=[rule]) for name, rule in rules.items()]
