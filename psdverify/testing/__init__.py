"""Checks for a test suite: ``assert_psd``, the conformance suite, and Hypothesis strategies."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "assertion": ["assert_psd"],
        "conformance": ["CHECKS", "check_kernel"],
        "strategies": [
            "admissible_weights",
            "character_kernels",
            "inadmissible_weights",
            "string_lists",
            "strings",
        ],
    },
)
