"""The labelled sets that a visitor can explore: the bundled ones, and their own once it is audited."""

from dataclasses import dataclass

from dbp.dataset import BUNDLED
from dbp.evaluation.study import Cohort
from dbp.ui import background
from dbp.workbench import Workbench, bundled_workbench

YOURS = "Yours"


@dataclass(frozen=True)
class OwnData:
    cohort: Cohort
    descriptors: tuple[str, ...]  # chosen for training; the cohort also has the sequence descriptors
    workbench: Workbench
    arguments: list[str]  # that name the same inputs on the command line


def names() -> list[str]:
    return [*BUNDLED, *([YOURS] if background.result("audit") else [])]


def workbench(name: str) -> Workbench:
    return background.result("audit").workbench if name == YOURS else bundled_workbench(name)
