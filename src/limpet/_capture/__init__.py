"""What gets in: facts, turns, passages and edits."""
