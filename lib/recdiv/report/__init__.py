"""What a notebook shows: prose, source, tables and figures."""
