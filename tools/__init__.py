"""Maintainers' tasks, which `make.py` runs inside the environment."""
