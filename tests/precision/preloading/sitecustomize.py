"""Python imports this as it starts. It has `server.py` run any script that names torch."""

import json
import os
import socket
import sys
from pathlib import Path

script = Path(sys.argv[0])
if script.is_file() and b"torch" in script.read_bytes():
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.connect(os.environ["PRELOADING_SERVER"])
    request = json.dumps([sys.argv, str(Path.cwd()), dict(os.environ)])
    socket.send_fds(server, [request.encode()], [0, 1, 2])
    os._exit(int(server.recv(8) or 1))
