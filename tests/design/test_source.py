"""Rules that the source keeps, so that it stays easy to extend."""

import ast
import re
import string
from collections import Counter
from pathlib import Path

import pytest
from models import FITS

import chimap
from chimap import messages

TREES = {path: ast.parse(path.read_text("utf-8")) for path in Path(chimap.__file__).parent.rglob("*.py")}
NODES = [node for tree in TREES.values() for node in ast.walk(tree)]


def calls(*names):
    return [node for node in NODES if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names]


def fields_of(words):
    parts = [part for part in string.Formatter().parse(words) if part[1]]
    return {name for _, field, spec, _ in parts for name in (field, *fields_of(spec))}


def test_every_message_is_a_code_with_the_fields_that_its_words_use():
    used = set()
    for call in calls("Note", "InputError", "ConvergenceError", "check_memory"):
        sized = call.func.id == "check_memory"
        code = call.args[sized]
        assert not isinstance(code, ast.JoinedStr | ast.BinOp), ast.unparse(call)
        given = {keyword.arg for keyword in call.keywords} | ({"too_large"} if sized else set())
        for choice in [code.body, code.orelse] if isinstance(code, ast.IfExp) else [code]:
            if isinstance(choice, ast.Constant):
                used.add(choice.value)
                assert None in given or fields_of(messages.WORDS[choice.value]) <= given, ast.unparse(call)
    assert used == set(messages.WORDS)


def test_no_code_has_two_wordings():
    catalogs = [tree for path, tree in TREES.items() if path.parent.name == "messages"]
    codes = [
        key.value for tree in catalogs for node in ast.walk(tree) if isinstance(node, ast.Dict) for key in node.keys
    ]
    assert len(codes) == len(messages.WORDS)


def test_few_places_ask_what_kind_of_solution_they_have():
    tests = [ast.unparse(call.args[1]) for call in calls("isinstance", "issubclass")]
    comparisons = [ast.unparse(node) for node in NODES if isinstance(node, ast.Compare)]
    asked = [kinds for kinds in tests if re.search("Solution|Result", kinds)]
    assert len(asked + [one for one in comparisons if re.search(r"solution\.method\b", one)]) <= 3


def test_each_class_name_has_one_meaning():
    names = Counter(node.name for node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_few_signatures_say_any():
    functions = [node for node in NODES if isinstance(node, ast.FunctionDef)]
    vague = [
        node for node in functions if re.search(r"\bAny\b", f"{ast.unparse(node.args)} {ast.unparse(node.returns)}")
    ]
    assert len(vague) < 0.08 * len(functions)


@pytest.mark.parametrize("method", FITS)
def test_result_classes_are_exported_and_shallow(method):
    kind = type(FITS[method]())
    assert getattr(chimap, kind.__name__) is kind and kind.__name__ in chimap.__all__
    assert len(kind.__mro__[1:-1]) <= 3
