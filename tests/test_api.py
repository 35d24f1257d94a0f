"""The public API is complete, and its signatures are true."""

import dataclasses
import inspect
import typing

import pytest

import tagferry

EXPORTS = {name: getattr(tagferry, name) for name in tagferry.__all__}


def list_package_classes(annotation, seen):
    """Yield the classes of the package that an annotation shows, through any aliases."""
    if isinstance(annotation, typing.TypeAliasType):
        if annotation not in seen:
            seen.add(annotation)
            yield from list_package_classes(annotation.__value__, seen)
    elif isinstance(annotation, type) and annotation.__module__.startswith("tagferry"):
        yield annotation
    for argument in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from list_package_classes(argument, seen)


def list_annotations(export):
    functions = [export] if inspect.isfunction(export) else []
    if isinstance(export, type):
        if dataclasses.is_dataclass(export) or issubclass(export, tuple):
            yield from typing.get_type_hints(export).values()
        members = (getattr(export, name) for name in vars(export) if not name.startswith("_"))
        functions = [getattr(member, "fget", member) for member in members]
    for function in functions:
        if inspect.isfunction(function) or inspect.ismethod(function):
            signature = inspect.signature(function)
            yield signature.return_annotation
            yield from (parameter.annotation for parameter in signature.parameters.values())


@pytest.mark.parametrize("name", EXPORTS)
def test_every_type_in_a_signature_is_exported(name):
    shown = {
        kind
        for hint in list_annotations(EXPORTS[name])
        for kind in list_package_classes(hint, set())
    }
    assert not {kind.__name__ for kind in shown if kind not in EXPORTS.values()}


def test_build_shows_its_keywords_and_its_result():
    signature = inspect.signature(tagferry.build)
    assert signature.return_annotation is tagferry.Tagger
    assert {"bitext", "hyperparameters", "network", "tagset"} < signature.parameters.keys()


def test_only_the_api_is_listed():
    assert set(dir(tagferry)) == {*tagferry.__all__, "__version__"}
