"""The Sphinx settings for `make docs`.

The source folder is the project's root, so that a page links to a notebook or a figure by the same
relative path on the site as in the repository.
"""

import re
from importlib import metadata
from typing import Any

from sphinx.application import Sphinx

project = "psdverify"
release = metadata.version(project)

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx-mathjax-offline"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "notebooks/*.ipynb"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True  # Jupyter allows $$...$$ within a paragraph.
myst_heading_anchors = 4
nb_execution_mode = "off"  # The tests run the notebooks.
nb_render_markdown_format = "myst"  # Outputs hold tables and formulas.
# A verdict displays as HTML, with its formulas between dollar signs.
myst_mathjax_classes = "math|text_html"
mathjax3_config = {"tex": {"inlineMath": [["\\(", "\\)"], ["$", "$"]]}}
# Sliders need a running kernel, so the site does not fetch their scripts.
nb_ipywidgets_js = {}
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]

add_module_names = False
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_extra_path = ["_site"]
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_search_summary = False  # Summaries need a web server, and the site opens from disk.
html_copy_source = False
html_show_copyright = False


def add_sidebar(app: Sphinx, name: str, source: list[str]) -> None:
    """Make the sidebar from the lists of the front page, which so stays plain Markdown."""
    if name != root_doc:
        return
    for section in re.split(r"^## ", source[0], flags=re.MULTILINE)[1:]:
        caption = section.partition("\n")[0]
        links = re.findall(r"^- \[(.+?)\]\((.+?)\)", section, flags=re.MULTILINE)
        entries = "\n".join(f"{title} <{page}>" for title, page in links)
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n"


def escape_bars(app: Sphinx, what: str, name: str, obj: Any, options: Any, text: list[str]) -> None:
    """In our docstrings |x| is an absolute value, and not a substitution of reStructuredText."""
    text[:] = [line.replace("|", r"\|") for line in text]


def skip_routing(app: Sphinx, what: str, name: str, *rest: Any) -> bool | None:
    """Leave out the methods that scikit-learn adds to an estimator, such as ``set_fit_request``."""
    return True if name.endswith("_request") else None


def setup(app: Sphinx) -> None:
    app.set_html_assets_policy("always")  # Sphinx does not see the formulas in HTML outputs.
    app.connect("autodoc-skip-member", skip_routing)
    app.connect("autodoc-process-docstring", escape_bars)
    app.connect("source-read", add_sidebar)
