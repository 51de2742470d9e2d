"""Documents and their parts: records, sentences, words and windows."""
