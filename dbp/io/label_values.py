"""Which label means yes. Where that is not plain, the user is asked."""

import re
from collections.abc import Iterable

from dbp.errors import AmbiguousLabelsError, DbpError

_YES = {"1", "yes", "y", "true", "t", "positive", "pos", "p", "+"}
_NO = {"0", "-1", "no", "n", "false", "f", "negative", "neg", "-"}
_MISSING = {"", "na", "n/a", "nan", "null", "?", ".", "<na>"}
_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]\d*)?(?:e[+-]?\d{1,2})?")
_EXCEL_ERROR = re.compile(r"#n/a|#[a-z/0]+[!?]")
_NEGATION = re.compile(r"(?:non|not|no)[\W_]*")


def canonical(cell: str) -> str:
    """One spelling for each label: '+1', '1.0' and '1,0' are '1'. A missing label is ''."""
    text = re.sub("[\u2212\u2013]", "-", cell).strip().strip("'\"").casefold()
    if _NUMBER.fullmatch(text):
        return f"{float(text.replace(',', '.')) + 0:g}"
    return "" if text in _MISSING or _EXCEL_ERROR.fullmatch(text) else re.sub(r"(?<=\w)[\s_-]+(?=\w)", "-", text)


def looks_like_label(cell: str) -> bool:
    return canonical(cell) in _YES | _NO | {"2"}


def positive_values(cells: Iterable[str], positive_label: str | None, where: str) -> set[str]:
    """The canonical values that mean yes; every other one that is not missing means no."""
    spelled = {canonical(cell): cell.strip() for cell in sorted(set(cells)) if canonical(cell)}
    values, shown = set(spelled), ", ".join(list(spelled.values())[:8]) + (", ..." if len(spelled) > 8 else "")
    if any(re.fullmatch(r"-?\d+\.\d+", value) for value in values):
        raise DbpError(f"{where} holds scores ({shown}), not labels. Turn them into 1 and 0 first.")
    if len(values) < 2:
        raise DbpError(f"{where} has only one class ({shown or 'no label at all'}). Both classes are needed.")
    if positive_label is not None:
        if canonical(positive_label) not in values:
            raise AmbiguousLabelsError(
                f"No label in {where} is {positive_label!r}. It has: {shown}.", [*spelled.values()]
            )
        return {canonical(positive_label)}
    is_plain = not {"0", "-1"} <= values and ("-" in values) <= ("+" in values)  # a lone dash may mean unknown
    if values <= _YES | _NO and is_plain:
        return values & _YES
    if len(values) == 2:
        for value, other in (sorted(values), sorted(values, reverse=True)):
            if other.endswith(value) and _NEGATION.fullmatch(other.removesuffix(value)):
                return {value}
    raise AmbiguousLabelsError(
        f"{where} has the labels {shown}, and it is not clear which is the positive class. "
        "Name it with --positive-label; all the others then count as negative.",
        list(spelled.values()),
    )
