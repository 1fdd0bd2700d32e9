"""The public measures, on samples or distribution objects."""
