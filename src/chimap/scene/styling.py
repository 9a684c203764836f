"""The user's own colours, names and places for the points of a map."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from chimap.engine import Vector
from chimap.errors import InputError, unknown
from chimap.labels import is_wildcard, matching, spelling
from chimap.scene.layers import Layer
from chimap.scene.style import SHAPES, in_grey
from chimap.solutions import Solution
from chimap.wording import text

_SIDES = ("rows", "columns")


def hex_colour(colour: object) -> str:
    from matplotlib.colors import is_color_like, to_hex

    if not is_color_like(colour):
        raise InputError("bad_colour", value=colour)
    return to_hex(colour)  # type: ignore[arg-type]


class _Names:
    """Every name by which each point of a layer goes, from the widest to the narrowest."""

    def __init__(self, layer: Layer) -> None:
        self.layer = layer

    def sets(self) -> set[str]:
        """The names of the whole layer."""
        layer = self.layer
        return {layer.name, *([layer.points.name] if layer.points else []), *["rows"] * layer.is_trail}

    @cached_property
    def wide(self) -> list[dict[str, list[int]]]:
        """By the entry in the legend; and by the variable of a category, or the row of a trail."""
        layer = self.layer
        firsts: Iterable[Hashable] = (
            [] if layer.anonymous or layer.cloud.labels.nlevels == 1 else layer.cloud.labels.get_level_values(0)
        )
        names = _by_name(firsts)
        names |= {f"rows: {name}": places for name, places in names.items() if layer.is_trail}
        return [_by_name([key.name for key in layer.keys], layer.keyed), names]

    @cached_property
    def own(self) -> dict[str, list[int]]:
        """By its label, which may follow its side where rows and columns share one: "rows: Brown"."""
        if self.layer.anonymous:
            return {}
        labels = self.layer.texts if self.layer.is_trail else self.layer.cloud.labels
        names = _by_name(labels) | ({} if self.layer.texts is None else _by_name(self.layer.texts))  # type: ignore[arg-type]
        return names | {f"{self.layer.side_name}: {name}": places for name, places in names.items()}

    def points(self, key: Hashable, *, wide: bool) -> list[int]:
        """The positions that a name or a pattern stands for. If `wide`, it may name a whole set of points."""
        if wide and spelling(key) in self.sets():
            return list(range(len(self.layer)))
        for names in [self.own, *self.wide] if wide else [self.own]:
            if spelling(key) in names:
                return names[spelling(key)]
        places = list(self.own.values())
        return sorted({at for found in matching(self.own, key) for at in places[found]})


def _by_name(labels: Iterable[Hashable], codes: Vector | None = None) -> dict[str, list[int]]:
    names: dict[str, list[int]] = {}
    for at, label in enumerate(labels):
        for name in {spelling(label), text(label)}:
            names.setdefault(name, []).extend([at] if codes is None else np.flatnonzero(codes == at).tolist())
    return names


@dataclass(frozen=True, eq=False)
class Styling:
    """The look that a user asked for. `MapOptions` explains the fields."""

    colors: Mapping[Hashable, object] = field(default_factory=dict)
    rename: Mapping[Hashable, str] = field(default_factory=dict)
    label_positions: Mapping[Hashable, Sequence[float]] = field(default_factory=dict)
    legend: bool | Sequence[str] | Mapping[str, str] = True
    grey: bool = False

    def __post_init__(self) -> None:
        for option in ("colors", "rename", "label_positions"):
            if not isinstance(getattr(self, option), Mapping):
                raise InputError("not_by_label", option=option, kind=type(getattr(self, option)).__name__)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return {spelling(old): str(new) for old, new in self.rename.items()}

    def name(self, label: Hashable, side: int) -> str:
        """What a label, or the variable or the level of a category, is renamed to. Otherwise its own text."""
        forms = [form(label) for form in (spelling, text)]
        for form in [f"{start}: {own}" for start in _SIDES[side : side + 1] for own in forms] + forms:
            if form in self._renamed:
                return self._renamed[form]
        for pattern in filter(is_wildcard, self._renamed):
            if len(matching([label], pattern)):
                return self._renamed[pattern]
        if not isinstance(label, tuple):
            return text(label)
        # A category may lose the name of its variable, but is nothing without its level.
        parts = [self.name(part, side) for part in label]
        return ": ".join(filter(None, parts)) * bool(parts[-1])

    def applied(self, layers: list[Layer], solution: Solution) -> list[Layer]:
        if self.colors or self.rename or self.label_positions:
            names = list(map(_Names, layers))
            self._check(names, solution)
            layers = [self._pinned(self._named(self._coloured(own.layer, own), own), own) for own in names]
        if not isinstance(self.legend, bool):
            layers = list(self._with_legend(layers, self.legend))
        return _greyed(layers) if self.grey else layers

    def _check(self, names: list[_Names], solution: Solution) -> None:
        """A label of a point that is not drawn is no mistake."""
        for key in (*self.colors, *self.rename, *self.label_positions):
            if spelling(key) in _SIDES or any(own.points(key, wide=True) for own in names):
                continue
            every = [
                label
                for own in solution.point_sets()
                if own.side or not solution.personal
                for label in own.cloud.labels
            ]
            parts = [part for label in every if isinstance(label, tuple) for part in label]
            if spelling(key).removeprefix("rows: ").removeprefix("columns: ") not in _by_name([*every, *parts]):
                raise unknown("label", key, [*every, *(own.name for layer in names for own in layer.layer.keys)])

    def _coloured(self, layer: Layer, names: _Names) -> Layer:
        colours, keys = layer.colours.astype(object), list(layer.keys)
        rules = [(names.points(key, wide=True), hex_colour(colour)) for key, colour in self.colors.items()]
        for places, colour in sorted(rules, key=lambda rule: -len(rule[0])):
            colours[places] = colour
            for at in set(layer.keyed[places].tolist()) - set(np.delete(layer.keyed, places).tolist()):
                keys[at] = keys[at]._replace(colour=colour)
        return replace(layer, colours=colours.astype(str), keys=tuple(keys))

    def _named(self, layer: Layer, names: _Names) -> Layer:
        keys = tuple(key._replace(name=self._key_name(key.name, layer)) for key in layer.keys)
        if layer.anonymous or not self.rename:
            return replace(layer, keys=keys)
        labels = layer.texts if layer.is_trail else layer.cloud.labels
        texts = np.array(list(map(text, layer.cloud.labels if layer.texts is None else layer.texts)), object)
        for at, label in enumerate(labels):  # type: ignore[arg-type]
            renamed = self.name(label, layer.side)
            texts[at] = renamed if renamed != text(label) else self.name(texts[at], layer.side)
        return replace(layer, keys=keys, texts=texts)

    def _key_name(self, name: str, layer: Layer) -> str:
        own = name.removesuffix(" (supplementary)")
        whole = self._renamed.get(layer.points.name) if layer.points and name == layer.name else None
        return self._renamed.get(name) or whole or self._renamed.get(own, own) + name[len(own) :]

    def _pinned(self, layer: Layer, names: _Names) -> Layer:
        pinned = np.full((len(layer), 2), np.nan)
        for key, place in self.label_positions.items():
            try:
                x, y = map(float, place)
            except (TypeError, ValueError):
                x = y = np.nan
            if isinstance(place, str) or not np.isfinite([x, y]).all():
                raise InputError("bad_position", label=key, value=place)
            pinned[names.points(key, wide=False)] = x, y
        return replace(layer, pinned=pinned) if np.isfinite(pinned).any() else layer

    @staticmethod
    def _with_legend(layers: list[Layer], legend: Sequence[str] | Mapping[str, str]) -> Iterator[Layer]:
        old = list(dict.fromkeys(key.name for layer in layers for key in layer.keys))
        if not isinstance(legend, Mapping):
            if isinstance(legend, str) or not isinstance(legend, Sized) or len(legend) != len(old):
                raise InputError("bad_legend", names=old)
            legend = dict(zip(old, legend, strict=True))
        for name in legend.keys() - set(old):
            raise unknown("entry of the legend", name, old)
        for layer in layers:
            keys = tuple(key._replace(name=str(legend.get(key.name, key.name))) for key in layer.keys)
            yield replace(layer, keys=keys)


def _greyed(layers: list[Layer]) -> list[Layer]:
    """Groups that differed only in colour get a shape each."""
    changed = []
    for layer in layers:
        if layer.groups is not None:
            shapes = np.array([SHAPES[(at + 1) % len(SHAPES)] for at in range(len(layer.keys))])
            keys = tuple(key._replace(shape=str(shape)) for key, shape in zip(layer.keys, shapes, strict=True))
            layer = replace(layer, keys=keys, shapes=shapes[layer.groups])
        changed.append(layer.recoloured(in_grey))
    return changed


def check_keys(layers: list[Layer], names: Iterable[Hashable]) -> None:
    """Refuse a name that is no entry of the legend."""
    every = [key.name for layer in layers for key in layer.keys]
    for name in set(map(str, names)) - set(every):
        raise unknown("entry of the legend", name, every)


def without_keys(layers: list[Layer], names: Sequence[Hashable]) -> list[Layer]:
    """The layers without the points of these entries of the legend."""
    check_keys(layers, names)
    kept = []
    for layer in layers:
        shown = np.array([key.name not in map(str, names) for key in layer.keys], bool)
        if not shown.all():
            chosen, codes = np.flatnonzero(shown[layer.keyed]), shown.cumsum() - 1
            crowd = layer.crowd and replace(layer.crowd, members=[layer.crowd.members[at] for at in chosen.tolist()])
            layer = replace(layer.take(chosen), keys=tuple(compress(layer.keys, shown)), crowd=crowd)
            layer = replace(layer, **{"variables" if layer.groups is None else "groups": codes[layer.keyed]})
        kept += [layer] * bool(len(layer) or layer.crowd)
    if not kept:
        raise InputError("all_hidden")
    return kept
