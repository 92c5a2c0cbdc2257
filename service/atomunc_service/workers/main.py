"""A worker process. RDKit holds the GIL, so it takes processes to use every core.

Standard input is a socket to the front process, and the worker lives as long as that is open.
"""

import pickle
import signal
import socket
import sys


def main(device: str) -> None:
    # Ctrl-C and systemd signal the whole group, and the front needs its workers while it drains.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)

    from atomunc_service.logs import configure_logging
    from atomunc_service.workers.messages import HEADER, encode
    from atomunc_service.workers.scoring import Scorer

    configure_logging("warning")
    scorer = Scorer("cuda" if device == "cuda" else "cpu")
    with socket.socket(fileno=sys.stdin.fileno()) as front, front.makefile("rb") as incoming:
        try:
            while header := incoming.read(HEADER.size):
                message = pickle.loads(incoming.read(HEADER.unpack(header)[0]))
                front.sendall(encode(scorer.answer(message)))
        except ConnectionError:
            return


if __name__ == "__main__":
    main(sys.argv[1])
