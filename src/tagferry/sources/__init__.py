"""Downloads: Bibles, dictionaries and published models."""
