"""What a screening programme keeps: the lesions that were screened, and their outcomes."""
