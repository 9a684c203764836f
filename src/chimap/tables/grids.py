"""Where a tick-box grid lies among the columns of some records."""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce
from typing import NamedTuple

from chimap.errors import InputError
from chimap.files.file import AnswerSet
from chimap.labels import Labels, as_list, find, object_index, spelling
from chimap.records.opening import Records
from chimap.roles.ticks import find_grid, grid_pattern, own_parts
from chimap.wording import LabelledName, text


class Box(NamedTuple):
    """A column of ticks, or of lists of answers. None is a side that the lines or the listed answers give."""

    name: Hashable
    row: Hashable | None
    column: Hashable | None
    lists: bool = False
    counted: float | None = None
    """The code of a tick, where the file declares it."""


def tick_boxes(records: Records, ticks: Labels) -> list[Box]:
    """For `ticks`: columns, or the multiple-response sets of an SPSS file."""
    boxes, sets = list[Box](), object_index(records.sets)
    for label in as_list(ticks):
        if (at := find(sets, [label])[0]) >= 0 and label not in records.names:
            boxes += _of_set(records, records.sets[sets[at]], None, "column")
        else:
            boxes += (Box(name, None, name) for name in records.named([label]))
    return _by_label_parts(list({box.name: box for box in boxes}.values()), "column", keep_names=True)


def _of_set(records: Records, members: AnswerSet, key: Hashable | None, listed: str) -> list[Box]:
    """The variables of a set are on the `listed` side, and its `key` on the other."""
    boxes = []
    for name in records.named(members.variables):
        own = None if members.counted is None else name
        row, column = (own, key) if listed == "row" else (key, own)
        boxes.append(Box(name, row, column, members.counted is None, members.counted))
    return boxes


def grid_boxes(records: Records, template: str, among: Labels | None) -> list[Box]:
    """For `grid`. The template is tried on the names of the columns, then on their labels, then on any sets."""
    sides = [side for side in ("row", "column") if isinstance(template, str) and template.count(f"{{{side}}}") == 1]
    if not sides or template.count("{row}") + template.count("{column}") > len(sides):
        raise InputError("bad_grid", value=template)
    pattern, names = grid_pattern(template), records.names if among is None else records.named(among)
    for form in (spelling, text):
        found = {name: match.groupdict() for name in names if (match := pattern.fullmatch(form(name)))}
        boxes = [Box(name, own.get("row"), own.get("column"), len(sides) == 1) for name, own in found.items()]
        if len(boxes) > 1:
            return reduce(_by_label_parts, sides, boxes) if form is spelling else boxes
    listed = "row" if sides == ["column"] else "column"
    for form in (spelling, text) if len(sides) == 1 else ():
        keys = {name: match[1] for name in records.sets if (match := pattern.fullmatch(form(name)))}
        if len(keys) > 1:
            keys = (form is spelling and own_parts({name: [text(name)] for name in keys})) or keys  # type: ignore[assignment]
            boxes = [box for name, key in keys.items() for box in _of_set(records, records.sets[name], key, listed)]
            return _by_shared_labels(boxes, listed, sides[0])
    guess = find_grid(list(map(spelling, names)))
    raise InputError("no_grid", template=template, names=list(names), guess=guess and guess.template)


def _by_label_parts(boxes: list[Box], side: str, *, keep_names: bool = False) -> list[Box]:
    """With the keys of one side, such as the 6 of Q14_6_2, as the parts of the variable labels that go with them."""
    labels: dict[Hashable, list[str]] = {}
    for box in boxes:
        labels.setdefault(getattr(box, side), []).append(text(box.name))
    if (
        None in labels
        or not all(isinstance(box.name, LabelledName) for box in boxes)
        or not (parts := own_parts(labels))
    ):
        return boxes
    names = {key: LabelledName(str(key), part) if keep_names else part for key, part in parts.items()}
    return [box._replace(**{side: names[getattr(box, side)]}) for box in boxes]  # type: ignore[arg-type]


def _by_shared_labels(boxes: list[Box], listed: str, keyed: str) -> list[Box]:
    """The variables of each set, by what tells their labels apart within it."""
    shown: list[Box] = []
    for key in dict.fromkeys(getattr(box, keyed) for box in boxes):
        own = [box for box in boxes if getattr(box, keyed) == key]
        shown += own if own[0].lists else _by_label_parts(own, listed)
    return shown
