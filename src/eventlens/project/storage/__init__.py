"""The project's file, and what its tables hold."""
