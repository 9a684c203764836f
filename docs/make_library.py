"""Write docs/library.md from the signatures and docstrings: `python docs/make_library.py`."""

import inspect
import re
import textwrap
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from types import FunctionType

import chimap

PAGE = Path(__file__).with_name("library.md")
INTRODUCTION = """<!-- Edit the docstrings and run docs/make_library.py, which writes this page. -->

# Library reference

Every name here is an attribute of `chimap`. An analysis returns the result that is described after it, and all results
share the members of [`Result`](#result). A result holds each set of points as a [`Cloud`](#cloud), so the coordinates
of its rows are `result.rows.principal`. A *table* holds counts, and *records* have one line per case.

Arguments after `*` must be given by name. These mean the same everywhere:

- `dim` is one dimension, and `dims` are several, usually the two of a map. Dimensions are numbered from 1.
- `ax` is the Matplotlib axes to draw on, by default those of a new figure. Whatever draws returns its axes.
- `title` is a heading above the picture.
- `seed` fixes the random draws. The same seed gives the same result, whatever the number of threads.
- `**ticks` stands for the options of `ca` for tick-box questions, from `ticks` to `percentages`.
- An argument that takes labels takes one or a list, and `*` in a label stands for any characters."""
TOPICS = {
    "Map a table of counts": "ca CAResult waves WavesResult nsca NSCAResult lra LRAResult TableResult",
    "Map a survey, or measurements": "mca MCAResult WithinResult jca JCAResult famd FAMDResult mfa MFAResult "
    "pca PCAResult SurveyResult",
    "Map species at sites": "dca DCAResult cca CCAResult",
    "Read, draw and save any result": "Result Cloud CategoryCloud NumericCloud MapOptions load",
    "Test and describe a map": "Resampling Finding Bootstrap Description Clusters FittedVariables",
    "Read files and make tables": "inspect Inspection File read_table read_records crosstab",
    "Examine a table without a map": "independence Independence mosaic profiles distances",
    "Do from Python what the command does": "run Job Outcome",
    "Use scikit-learn": "sklearn.CA sklearn.MCA",
    "Load an example": "datasets.hair_eye datasets.hair_eye_sex datasets.smoke",
    "Handle notes and errors": "Note InputError ConvergenceError ChimapWarning",
}
BUILT_BY_USERS = ("File", "Job", "sklearn.CA", "sklearn.MCA")
SHOWN = {
    "Cloud": "labels mass distance inertia principal standard contribution cos2 quality to_frame",
    "CategoryCloud": "v_test inertia",
    "File": " ".join(inspect.signature(chimap.File).parameters),
    "Finding": "to_dict",
    "Job": "",
    "Outcome": "to_dict write",
    "Note": "code fields",
}
"""For classes that have further members for chimap's own use: those that are meant for users."""


def signature(name: str, call: object) -> str:
    """With its defaults, and without its types."""
    parameters = [own.replace(annotation=own.empty) for own in inspect.signature(call).parameters.values()]
    text = str(inspect.Signature([own for own in parameters if own.name != "self"]))
    return name + text.replace("'", '"').replace("<factory>", "{}")


def explained(thing: object) -> tuple[list[str], list[str]]:
    """The paragraphs of its own docstring, and a list item for each of the arguments or attributes there."""
    prose, *listed = re.split(r"\n(?:Args|Attributes):\n", inspect.cleandoc(thing.__doc__ or ""))
    entries = re.findall(r"^ {4}(\S+): (.*(?:\n {8}.*)*)", "".join(listed), re.MULTILINE)
    paragraphs = [" ".join(part.split()) for part in prose.split("\n\n") if part.strip()]
    return paragraphs, [f"- `{name}`: {' '.join(words.split())}" for name, words in entries]


def members(kind: type) -> list[str]:
    """A list item for each documented field, property and method that the class itself defines."""
    found = re.findall(r'^ {4}(\w+): .*\n {4}"""((?s:.*?))"""$', inspect.getsource(kind), re.MULTILINE)
    items = {name: [f"- **`{name}`** {' '.join(words.split())}"] for name, words in found}
    for name, member in vars(kind).items():
        if isinstance(member, FunctionType | property | cached_property) and member.__doc__:
            paragraphs, arguments = explained(member)
            head = signature(name, member) if inspect.isfunction(member) else name
            items[name] = [f"- **`{head}`** {' '.join(paragraphs)}", *(f"    {line}" for line in arguments)]
    shown = SHOWN[kind.__name__].split() if kind.__name__ in SHOWN else items
    return [line for name, lines in items.items() if name in shown and name[0] != "_" for line in lines]


def entry(name: str) -> list[str]:
    """The blocks of text for one function or class."""
    thing, blocks = attrgetter(name)(chimap), [f"### `{name}`"]
    if inspect.isfunction(thing) or name in BUILT_BY_USERS:
        call = textwrap.fill(signature(name, thing), 90, subsequent_indent="    ", break_long_words=False)
        blocks.append(f"```py\n{call}\n```")  # The tests of the manual would run a block that is marked as python.
    paragraphs, items = explained(thing)
    if inspect.isclass(thing):
        items += members(thing)
        bases = [base.__name__ for base in thing.__mro__[1:] if base.__name__ in chimap.__all__]
        if links := [f"[`{base}`](#{base.lower()})" for base in bases]:
            paragraphs.append(f"It inherits the members of {' and '.join(', '.join(links).rsplit(', ', 1))}.")
    return [*blocks, *paragraphs, *["\n".join(items)] * bool(items)]


def page() -> str:
    blocks = [INTRODUCTION]
    for topic, names in TOPICS.items():
        blocks += [f"## {topic}", *(block for name in names.split() for block in entry(name))]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
