"""Figures. Each function draws on ``ax=``, or on a new figure, and returns the axes."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "regions": ["region"],
        "style": ["save"],
    },
)
