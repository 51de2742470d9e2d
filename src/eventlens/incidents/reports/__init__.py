"""A report is all that one document says of one incident."""
