"""Says why one of CuPy's tests failed."""

import re
from typing import Any


def classify(error: BaseException, notes: dict[str, Any]) -> tuple[str, str]:
    """The kind of failure, and its cause. `notes` may hold the test's source, and both libraries' errors."""
    ours, numpys = notes.get("errors", (error, None))
    if ours is None:
        return "accepts what CuPy refuses", repr(numpys)
    text = f"{type(ours).__name__}: {ours}"
    if text.startswith(
        "AssertionError: \nFail: "
    ):  # From `repeat`, which quotes the first failure's traceback.
        text = "\n".join(re.findall(r"^[\w.]*Error\b.*", text, re.M)[-1:])
        ours = ours if text.startswith("AssertionError") else Exception()
    if "cannot create 'cutwater.Array'" in text:
        return "refuses what CuPy takes", text
    if found := re.search(r"absent name '([^{]*?)'", text):
        return ("private" if re.search(r"\._|cupy_backends", found[1]) else "missing name"), found[1]
    found = re.search(r"'(?:cutwater\.)?([\w.]+)' (?:object )?has no attribute '(\w+)'", text)
    if found and ("cutwater" in text or numpys is None):
        kind = "private" if found[2][0] == "_" and found[2][1] != "_" else "missing argument/attribute"
        return kind, f"{found[1].split('.')[-1]}.{found[2]}"
    if re.search(
        r"unexpected keyword|incompatible function arg|positional arg"
        r"|takes (at most|no|exactly)|no parameter",
        text,
    ):
        return "missing argument/attribute", text
    if numpys is not None:
        same = isinstance(ours, type(numpys)) and type(ours).__module__ == type(numpys).__module__
        return ("numpy fails too" if same else "other exception type"), f"{text} || numpy: {numpys!r}"
    if "DID NOT RAISE" in text or "not raised" in text:
        return "accepts what CuPy refuses", text
    if "DID NOT WARN" in text or "not triggered" in text:
        return "no warning", text
    source = notes.get("source", "")
    if re.search(r"expected call not found|to be called once", text):  # A mock of CuPy's insides.
        return "private", text
    if "Regex pattern did not match" in text:
        return "other message", text
    if isinstance(ours, AssertionError) and re.search(r"strides", text + source, re.I):
        return "strides differ", text
    if isinstance(ours, AssertionError):
        return "WRONG value/dtype/shape", text
    if "errors" not in notes and re.search(r"raises|assertRaises", source):
        return "other exception type", text
    return "refuses what CuPy takes", text
