"""Linking the front end's ES modules into one script, because the report is a single file.

Each module becomes a function that returns its exports. The front end therefore uses only
`import { name } from "./path.js"`, and `export` before a declaration, and has no import cycle.
"""

import json
import posixpath
import re
from importlib.resources import files

FRONTEND = files("tagferry.review") / "frontend"
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


def read_asset(path: str) -> str:
    """Return a file of the front end."""
    return FRONTEND.joinpath(path).read_text(encoding="utf-8")


def bundle_modules(entry_path: str) -> str:
    """Return a script that runs the module at `entry_path`, after all that it imports."""
    definitions: dict[str, str] = {}

    def link_module(path: str) -> None:
        def link_import(match: re.Match[str]) -> str:
            dependency = posixpath.normpath(posixpath.join(posixpath.dirname(path), match[2]))
            if dependency not in definitions:
                link_module(dependency)
            return f"const {match[1]} = modules[{json.dumps(dependency)}];"

        source = _IMPORT.sub(link_import, read_asset(path))
        exports = ", ".join(name for _, name in _EXPORT.findall(source))
        body = f"{_EXPORT.sub(r'\1', source)}return {{ {exports} }};"
        definitions[path] = f"modules[{json.dumps(path)}] = (() => {{\n{body}\n}})();\n"

    link_module(entry_path)
    return "const modules = {};\n" + "".join(definitions.values())
