"""What one row of the benchmark is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any


@dataclass
class Case:
    """One job, done by us and by each peer on the same input. The fastest peer gives the ratio."""

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    check: Callable[[Any, Any], tuple[bool, str]]  # our result and the peer's → is ours as good, and figures
    target: float = 2.0
    peer_share: float = 1.0  # how much of the job a peer is given; its time is scaled up to the whole
    warm_up: bool = True  # False for a long job that has compiled its kernels in advance


CASES: dict[str, Callable[[], Case]] = {}


def case(rows: dict[str, dict[str, Any]]) -> Callable[[Callable[..., Case]], Callable[..., Case]]:
    """Register a function that prepares a case, once for each row title and its keyword arguments."""

    def register(prepare: Callable[..., Case]) -> Callable[..., Case]:
        CASES.update({title: partial(prepare, **arguments) for title, arguments in rows.items()})
        return prepare

    return register
