"""Logging to standard error without memory text or secrets."""

import logging
import os
import sys
import traceback

from limpet._text.secrets import mask

logger = logging.getLogger("limpet")


def log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Discreet())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logger.handlers.clear()
    logger.propagate = True
    logger.setLevel(logging.getLevelNamesMapping().get(os.environ.get("LIMPET_LOG", "").upper(), logging.INFO))


class _Discreet(logging.Formatter):
    """Other packages' messages, and any exception's, may quote a request. Of those, only the place is shown."""

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.partition(".")[0] == logger.name
        message = mask(record.getMessage()).text if ours else f"at {record.filename}:{record.lineno}"
        line = f"{record.name}: {record.levelname.lower()}: {message}"
        if record.exc_info and (error := record.exc_info[1]):
            line += f"\n{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}"
        return line
