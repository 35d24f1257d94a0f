"""The names of the files in a project directory."""

MANIFEST_FILE = "project.toml"
TYPES_FILE = "types.csv"
TOKENS_FILE = "tokens.conllu"
AUDIT_FILE = "audit.conllu"
MODEL_FILE = "tagger.model"
LOCK_FILE = ".lock"
INPUTS_DIRECTORY = "inputs"
EXPORTS_DIRECTORY = "exports"
OWN_FILES = (MANIFEST_FILE, TYPES_FILE, TOKENS_FILE, AUDIT_FILE, MODEL_FILE, LOCK_FILE)
OUTPUT_OPTIONS = ("output", "review", "review_size", "report", "cross_validate")
"""The options of `build` that a project does not take, as its outputs have these names."""
