"""What the self-contained pages share."""

import base64
from typing import Any

import jinja2


def embedded(content: bytes) -> str:
    return base64.b64encode(content).decode()


def filled(template: str, **values: Any) -> str:
    """Every value is escaped, unless the template says otherwise."""
    pages = jinja2.Environment(loader=jinja2.PackageLoader("hyperheur.views", "pages"), autoescape=True)
    return pages.get_template(template).render(values)
