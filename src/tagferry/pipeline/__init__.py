"""The stages of a build. Start reading at `build.py`."""
