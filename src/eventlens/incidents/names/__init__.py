"""Participants: from an argument's words to the fullest name of whoever it stands for."""
