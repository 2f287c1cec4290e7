"""Labelled images: reading a data set, caching its pictures, and splitting it by lesion."""
