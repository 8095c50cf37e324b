"""The files that the fracture pages' commands need."""

from ..manual import scene


@scene("ascend-diag new fracture")
def transcript(shell):
    shell.copy("fracture/broken_promise", "fixtures/fracture/broken_promise")
    yield
    assert shell.verdict("my_session")["fractures"]
