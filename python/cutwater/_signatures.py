"""Gives `inspect.signature` the parameters of the extension's functions."""

import inspect
import re
from typing import Any


def signature_of(function: Any, is_bound: bool) -> inspect.Signature | None:  # noqa: ANN401
    """None where a function has several forms."""
    (text, _, defaults), *others = function.__nb_signature__
    if others:
        return None
    # nanobind writes a definition's first line, with a backslash and a number for each default.
    parameters = re.sub(r"\\=?(\d+)", r"defaults[\1]", text[text.index("(") :])
    scope: dict[str, Any] = {"defaults": defaults}
    exec(f"from __future__ import annotations\ndef model{parameters}: ...", scope)
    signature = inspect.signature(scope["model"])
    return signature.replace(parameters=list(signature.parameters.values())[is_bound:])
