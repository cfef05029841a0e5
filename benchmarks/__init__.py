"""Measurements behind the docs. Run each from the checkout's root with `python -m`."""
