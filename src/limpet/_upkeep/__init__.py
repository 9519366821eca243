"""Work that no caller waits for, and the checks behind `doctor`."""
