"""The only SQL: a protocol, the queries that every database shares, and the back ends."""
