"""Holds the checkout to the records of its releases. `scripts/check-release` runs it."""
