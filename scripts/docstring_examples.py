"""A Griffe extension for the API reference: it shows what stands under a docstring's "Example:" as code."""

import re

import griffe

EXAMPLE = re.compile(r"^Example:\n((?:    .*\n?)+)", re.MULTILINE)


def fenced(example: re.Match[str]) -> str:
    language = "pycon" if ">>> " in example[1] else "python"
    return f"Example:\n    ```{language}\n{example[1].rstrip()}\n    ```\n"


class ExamplesAsCode(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            obj.docstring.value = EXAMPLE.sub(fenced, obj.docstring.value)
