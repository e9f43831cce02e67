"""MkDocs hooks. The site carries the example notebooks, and a page that loads anything from another host fails it."""

import logging
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

log = logging.getLogger("mkdocs.hooks")
EXAMPLES = Path(__file__).parents[1] / "examples"
FROM_ANOTHER_HOST = re.compile(r"""<(?!a\b)\w+\b[^>]*\b(?:src|href)=["']((?:https?:)?//[^"']+)""")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for notebook in EXAMPLES.glob("*.ipynb"):
        files.append(File.generated(config, f"examples/{notebook.name}", abs_src_path=str(notebook)))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    return markdown.replace("](../examples/", "](examples/")


def on_post_page(output: str, page: Page, **_: object) -> None:
    for address in FROM_ANOTHER_HOST.findall(output):
        log.warning("%s loads %s from another host.", page.file.src_uri, address)
