"""What comes out: search, and context for a prompt."""
