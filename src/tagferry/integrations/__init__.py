"""Adapters for other libraries, imported only when used."""
