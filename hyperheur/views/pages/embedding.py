"""What the self-contained pages share."""

import base64
import gzip
from typing import Any

import jinja2


def embedded(content: bytes) -> str:
    return base64.b64encode(content).decode()


def packed(content: bytes) -> str:
    """For a script to unpack with `DecompressionStream`."""
    return embedded(gzip.compress(content, 6, mtime=0))


def filled(template: str, **values: Any) -> str:
    """Every value is escaped, unless the template says otherwise."""
    pages = jinja2.Environment(loader=jinja2.PackageLoader("hyperheur.views", "pages"), autoescape=True)
    return pages.get_template(template).render(values)
