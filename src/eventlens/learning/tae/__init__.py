"""Fitting TAE (Guan et al., Findings of ACL 2023) and DiffMask to a model."""
