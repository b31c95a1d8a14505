"""The Jinja environment of the pages, which escapes every value, and its filters."""

import base64
import hashlib
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from vharmony.evaluation import findings
from vharmony.evaluation.diagnosis.verdict import (
    MIN_PAIR_COUNT,
    MIN_WORD_COUNT,
    NO_THRESHOLD,
    YES_THRESHOLD,
    format_probability,
)
from vharmony.evaluation.measures import BAKER_MIN_SELF_TRANSITION
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.models.harmony.contexts import CONTEXT_LENGTH
from vharmony.models.harmony.measures import MIN_REALISED_STRENGTH, MIN_STRENGTH, TOTAL_HARMONY_THRESHOLD
from vharmony.report.formatting import RIGHT_TO_LEFT_RUN, format_classes, format_count
from vharmony.report.messages import labels
from vharmony.text import sanitise_text


def render_template(template_name: str, **context: Any) -> str:
    """Return the named template, rendered with the variables in `context`."""
    environment = Environment(
        loader=PackageLoader("vharmony.report.html"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else sanitise_text(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "isolate_rtl": _isolate_rtl,
        "format_number": format,
        "format_probability": format_probability,
        "to_csp_hash": _to_csp_hash,
    }
    environment.globals |= {
        "findings": findings,
        "labels": labels,
        "format_classes": format_classes,
        "format_count": format_count,
        "level": f"{DEFAULT_LEVEL:.0%}",
        "thresholds": {
            "yes_probability": YES_THRESHOLD,
            "no_probability": NO_THRESHOLD,
            "strength": MIN_STRENGTH,
            "realised_strength": MIN_REALISED_STRENGTH,
            "copied_fraction": TOTAL_HARMONY_THRESHOLD,
            "word_count": MIN_WORD_COUNT,
            "pair_count": MIN_PAIR_COUNT,
            "self_transition": BAKER_MIN_SELF_TRANSITION,
        },
        "context_length": CONTEXT_LENGTH,
        "version": version("vharmony"),
    }
    return environment.get_template(template_name).render(**context)


def _isolate_rtl(text: str) -> Markup:
    """Return `text` escaped, with each right-to-left run in <bdi> so that it cannot reorder its context."""
    return Markup(RIGHT_TO_LEFT_RUN.sub(r"<bdi>\g<0></bdi>", str(escape(sanitise_text(text)))))


def _to_csp_hash(script: str) -> Markup:
    """Return the Content-Security-Policy source expression that allows only `script`."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'")
