"""Tables, zips and a student's files, read within limits."""
