from .assertion import assert_psd
from .conformance import CHECKS, check_kernel
from .strategies import (
    admissible_weights,
    character_kernels,
    inadmissible_weights,
    string_lists,
    strings,
)

__all__ = [
    "CHECKS",
    "admissible_weights",
    "assert_psd",
    "character_kernels",
    "check_kernel",
    "inadmissible_weights",
    "string_lists",
    "strings",
]
