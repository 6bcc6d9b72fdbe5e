"""For each check of the checker, a forged proof that only this check rejects.

Each module here has a list ``FORGED``. An item is a function that returns a claim and a step, or
the text of a proof file. It is a function because building a term runs checks too.
"""
