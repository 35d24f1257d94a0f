"""Building blocks of compiled code: the decorators, SIMD vectors, hashing and threads."""
