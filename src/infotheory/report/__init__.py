"""A study of one target, as a page for someone who has neither the data nor Python."""
