"""Reading the user's files into the store."""
