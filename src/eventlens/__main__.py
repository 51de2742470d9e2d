"""`python -m eventlens`."""

from eventlens.doors.cli import main

main()
