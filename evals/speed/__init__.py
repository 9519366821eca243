"""Speed beside Chroma and mem0. Run it with `python -m evals.speed DATA`."""
