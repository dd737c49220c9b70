import pytest

from boresight import simulate_matches, simulate_scans


@pytest.fixture
def program(boresight):
    """The command line, under a name that does not hide the package."""
    return boresight


@pytest.fixture(scope="session")
def scans():
    return simulate_scans("room", points=20000)


@pytest.fixture(scope="session")
def matches():
    return simulate_matches(points=300, outliers=0.5)
