"""Sphinx's settings. The source folder is the checkout's root, and the README is the home page."""

import re
from pathlib import Path

from sphinx.application import Sphinx

import cutwater

project = "cutwater"
release = cutwater.__version__

extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/api/*.md", "bench/*.md", "examples/*.md"]
exclude_patterns = [".*", "build", "dist", "rust/target"]  # Large folders, which need not be walked.
myst_heading_anchors = 3  # The same anchors as on a repository's own pages.
smartquotes = False
add_module_names = False
toc_object_entries = False  # Listing every function in the contents would double the build's time.

html_theme = "furo"
html_title = f"cutwater {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False


def adapt_page(app: Sphinx, page: str, source: list[str]) -> None:
    """Makes the changes that would spoil a page for those who read it in the repository."""
    if page == root_doc:
        source[0] += "\n" + Path(app.confdir, "navigation.md").read_text()
    # As rustdoc does, hide the lines of Rust that only the tests need.
    source[0] = re.sub(r"(?ms)^```rust\n.*?^```", lambda code: re.sub(r"(?m)^# .*\n", "", code[0]), source[0])


def setup(app: Sphinx) -> None:
    app.connect("source-read", adapt_page)
