"""How labels move a project's types, and which word to ask about next."""
