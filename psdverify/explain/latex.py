"""Any text as LaTeX that compiles with amsmath and amssymb alone."""

from __future__ import annotations

import re
import unicodedata

from pylatexenc.latexencode import unicode_to_latex

_SPECIAL = {"w̄": r"$\bar w$", "−": "$-$", "′": "$'$", "…": r"\ldots{}", "ℓ": r"$\ell$"}
_ESCAPED = {"<": "$<$", ">": "$>$", "|": "$|$", '"': "''", "·": r"$\cdot$", "×": r"$\times$"}
#: Greek letters, arrows and mathematical operators, and the letters of Latin-1.
_ENCODED = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýα-ωΓΔΘΛΞΠΣΦΨΩ±→∞∈∂∑√∫≈≠≤≥⟨⟩‖–—]")


def latex_text(text: str) -> str:
    """The text, with each character that LaTeX lacks spelled as its code point."""
    return re.sub(r"w̄|.", lambda found: _character(found[0]), text, flags=re.DOTALL)


def _character(character: str) -> str:
    if known := _SPECIAL.get(character) or _ESCAPED.get(character):
        return known
    if character.isspace():
        return " "
    if _ENCODED.fullmatch(character):
        return str(unicode_to_latex(character, replacement_latex_protection="braces-all"))
    form, _, _ = unicodedata.decomposition(character).partition(" ")
    if command := {"<sub>": "textsubscript", "<super>": "textsuperscript"}.get(form):
        return f"\\{command}{{{latex_text(unicodedata.normalize('NFKC', character))}}}"
    return f"[U+{ord(character):04X}]"
