"""Progress is a plain callback. It may raise to cancel the work."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and the total


def silent(stage: str, done: int, total: int) -> None:
    """Report to no one."""


def part_of(progress: Progress, stage: str, before: int, size: int, total: int, inner_stage: str) -> Progress:
    """Report `inner_stage` as `size` units of a larger job, of which `before` are done. Other stages pass through."""

    def report(name: str, done: int, inner_total: int) -> None:
        if name == inner_stage:
            progress(stage, before + size * done // max(inner_total, 1), total)
        else:
            progress(name, done, inner_total)

    return report
