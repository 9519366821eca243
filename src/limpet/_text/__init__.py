"""Pure functions over text: words, secrets, pieces and token counts."""
