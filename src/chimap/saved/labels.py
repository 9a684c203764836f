"""Labels and indexes in JSON, keeping their types."""

import datetime as dt
import math
from collections.abc import Callable, Hashable
from decimal import Decimal
from typing import Any, Literal, NamedTuple
from uuid import UUID

import pandas as pd

from chimap.wording import LabelledName


class Scalar(NamedTuple):
    """A type that JSON lacks, and the way to and from a tuple of simpler values."""

    kind: type
    parts: Callable[[Any], tuple[Any, ...]]
    make: Callable[..., Any]


def _text(value: object) -> tuple[str]:
    return (str(value),)


def _timestamp(text: str, zone: str | None, unit: Literal["s", "ms", "us", "ns"]) -> pd.Timestamp:
    stamp = pd.Timestamp(text).as_unit(unit)
    return stamp if zone is None else stamp.tz_convert(zone)


# A subclass comes before its base.
SCALARS = {
    "labelled_name": Scalar(LabelledName, lambda name: (str(name), name.label), LabelledName),
    "float": Scalar(float, _text, float),
    "missing": Scalar(type(pd.NA), lambda value: (), lambda: pd.NA),
    "no_time": Scalar(type(pd.NaT), lambda value: (), lambda: pd.NaT),
    "timestamp": Scalar(
        pd.Timestamp, lambda value: (value.isoformat(), getattr(value.tz, "key", None), value.unit), _timestamp
    ),
    "datetime": Scalar(dt.datetime, _text, dt.datetime.fromisoformat),
    "date": Scalar(dt.date, _text, dt.date.fromisoformat),
    "time": Scalar(dt.time, _text, dt.time.fromisoformat),
    "duration": Scalar(dt.timedelta, lambda value: (pd.Timedelta(value).isoformat(),), pd.Timedelta),
    "period": Scalar(
        pd.Period, lambda value: (value.ordinal, value.freqstr), lambda at, step: pd.Period(ordinal=at, freq=step)
    ),
    "interval": Scalar(pd.Interval, lambda value: (value.left, value.right, value.closed), pd.Interval),
    "decimal": Scalar(Decimal, _text, Decimal),
    "uuid": Scalar(UUID, _text, UUID),
    "range": Scalar(range, lambda value: (value.start, value.stop, value.step), range),
    "bytes": Scalar(bytes, lambda value: (value.hex(),), bytes.fromhex),
}


def is_json(value: object) -> bool:
    """Whether JSON holds this value as it is."""
    if isinstance(value, LabelledName):
        return False
    return value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def index_parts(index: pd.Index) -> tuple[str, tuple[object, ...]]:
    """The kind of an index, and the values that `INDEXES` makes it from."""
    if isinstance(index, pd.RangeIndex):
        return "range_index", (index.start, index.stop, index.step, index.name)
    if isinstance(index, pd.MultiIndex):
        return "multi_index", (tuple(index.levels), tuple(index.codes), tuple(index.names))
    if isinstance(index, pd.CategoricalIndex):
        return "categorical_index", (index.codes, index.categories, index.ordered, index.name)
    if str(index.dtype) in ("int64", "float64"):
        return "array_index", (index.to_numpy(), index.name)
    return "index", (tuple(index.tolist()), str(index.dtype), index.name)


def _index(values: tuple[Hashable, ...], kind: str, name: Hashable) -> pd.Index:
    """pandas infers the type of text, and any type whose name it cannot parse, such as a time zone of dateutil."""
    try:
        dtype = None if kind == "str" else pd.api.types.pandas_dtype(kind)
    except (TypeError, ValueError, NotImplementedError):
        dtype = None
    return pd.Index(list(values), dtype=dtype, name=name, tupleize_cols=False)


INDEXES: dict[str, Callable[..., pd.Index]] = {
    "range_index": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    "multi_index": lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    "categorical_index": lambda codes, levels, ordered, name: pd.CategoricalIndex(
        pd.Categorical.from_codes(codes, levels, ordered), name=name
    ),
    "array_index": lambda values, name: pd.Index(values, name=name),
    "index": _index,
}
