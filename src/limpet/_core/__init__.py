"""The rules that every verb obeys: who may do what, what input is taken, and what stays forgotten."""
