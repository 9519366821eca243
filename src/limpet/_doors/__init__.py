"""What every door does alike: opening the store for a caller, and the JSON form of results."""
