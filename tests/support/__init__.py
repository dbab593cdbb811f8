"""Helpers shared by the Python tests and the benchmark."""
