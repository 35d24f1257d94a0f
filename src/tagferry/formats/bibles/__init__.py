"""Bible formats, and the pairing of verses."""
