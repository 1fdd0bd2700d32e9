"""Series as windows, their measures, and tests against surrogates."""
