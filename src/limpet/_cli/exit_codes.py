"""What the program's exit status means. Scripts depend on these numbers."""

OK = 0
FAILED = 1
INVALID = 2
NOT_FOUND = 3
REFUSED = 4
# What a shell reports for SIGINT and SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141
