"""Several networks that answer as one: how they vote, and what each adds."""
