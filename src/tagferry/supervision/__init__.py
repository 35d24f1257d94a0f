"""From training data to a lattice: projection, dictionaries, annotations and distillation."""
