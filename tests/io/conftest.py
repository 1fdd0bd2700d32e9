import pytest

from infotheory.io import delimited


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """Run a test again as if its file were large enough for DuckDB."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "SMALL_FILE", 8)
