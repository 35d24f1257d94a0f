"""The models inside the package, and the names that `load` accepts besides a path."""

from importlib.resources import files

from tagferry.formats.files import StrPath
lazy from tagferry.sources.hub import download_hub_model

PACKAGED_MODELS = ("en", "es", "fr", "id", "pt", "ru")
"""The language codes of the source models inside the package."""
HUB_PREFIX = "hf://"


def is_model_name(path: object) -> bool:
    """Return whether a value names a packaged model or one on the Hub, and so is no local file."""
    return isinstance(path, str) and (path in PACKAGED_MODELS or path.startswith(HUB_PREFIX))


def resolve_model_path(path: StrPath) -> StrPath:
    """Return the local file of a model, after downloading it if it is on the Hub."""
    if not isinstance(path, str) or not is_model_name(path):
        return path
    if path.startswith(HUB_PREFIX):
        return download_hub_model(path)
    return str(files("tagferry") / "data" / f"{path}.model")
