"""Files and Dask frames, as chunks of columns."""
