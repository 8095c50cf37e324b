"""python server.py SOCKET MODULE...: imports the modules once, and runs each script in a fork.

`sitecustomize.py` sends the scripts. The server and its forks end when its standard input closes.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
from pathlib import Path

import yaml


def serve(listener):
    """Returns only in a fork, with the connection of the process that it stands in for."""
    running = {}
    while True:
        ready = select.select([listener, sys.stdin], [], [], 0.02 if running else None)[0]
        if sys.stdin in ready:
            os.killpg(0, signal.SIGKILL)
        if listener in ready:
            connection = listener.accept()[0]
            if (pid := os.fork()) == 0:
                return connection
            running[pid] = connection
        for pid, connection in list(running.items()):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                with running.pop(pid), contextlib.suppress(BrokenPipeError):
                    connection.send(b"%d" % os.waitstatus_to_exitcode(status))


def take_the_place_of(connection):
    message, streams, *_ = socket.recv_fds(connection, 1 << 20, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.argv, folder, variables = json.loads(message)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    # Forks would all draw the same numbers, and so hide a job that was never seeded.
    sys.modules["torch"].seed()
    sys.modules["numpy.random"].seed()


with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
    listener.bind(sys.argv[1])
    listener.listen()
    print("listening")
    # Collecting would touch every object, and so copy its page in every fork.
    gc.disable()
    for module in ("torch", "numpy.random", *sys.argv[2:]):
        importlib.import_module(module)
    # msprobe parses its long lists of operators nine times in each job.
    yaml.SafeLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    gc.freeze()
    gc.enable()
    with serve(listener) as connection:
        take_the_place_of(connection)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as ending:
    if ending.code:
        raise
# A script that fails ends as any other does. One that ends well is spared torch's slow teardown.
atexit._run_exitfuncs()
os._exit(0)
