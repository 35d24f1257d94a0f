"""Formats of raw, tagged and parallel text."""
