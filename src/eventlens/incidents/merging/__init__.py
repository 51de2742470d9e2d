"""Joins the reports of different documents into rows, in a database that may outgrow memory."""
