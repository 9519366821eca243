"""What is in the store already: browsing it, and taking things out."""
