"""The way in which a route gives up."""


class NoVerdict(Exception):
    """This route cannot decide the function. The message says why, as a whole clause."""
