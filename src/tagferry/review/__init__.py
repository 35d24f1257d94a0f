"""Active learning: the review session, its web app, the sheet and the report."""
