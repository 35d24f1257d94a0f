"""Checks on the inputs of a build."""
