"""From the events that documents mention to one row for each real incident.

`reports` reads one document, with `dates`, `places`, `names` and `counts`. `linking` joins the
reports of different documents, and `table` runs both over a corpus. None of it runs the model.
"""
