"""Puts the language server together, and runs it over standard input and output."""

import logging
import os
import sys

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bugsieve.lsp.actions import Actions
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.edits import Applier
from bugsieve.lsp.hover import Hovers
from bugsieve.lsp.localize import Localizations
from bugsieve.lsp.project import ProjectRequests
from bugsieve.lsp.repair import Repairs
from bugsieve.lsp.session import Options, Session
from bugsieve.lsp.suggest import Suggestions
from bugsieve.lsp.verify import Verifications


def _assemble() -> Session:
    session = Session()
    documents = Documents(session)
    applier = Applier(session, documents)
    Suggestions(session, documents, applier)
    Repairs(session, documents, applier, Localizations(session, documents))
    Verifications(session, documents)
    Actions(session, documents, applier)
    Hovers(session, documents)
    ProjectRequests(session, documents)

    def initialize(params: types.InitializeParams) -> None:
        session.options = msgspec.convert(params.initialization_options or {}, Options)

    def configure(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and "bugsieve" in params.settings:
            session.options.settings = params.settings["bugsieve"] or {}
        documents.refresh()

    session.on(types.INITIALIZE, initialize)
    session.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, configure)
    session.on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: documents.refresh())
    return session


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """An error that the client got as its answer is not."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


def serve() -> None:
    logging.basicConfig(level=logging.ERROR)  # below that pygls logs the user's code
    logging.getLogger().handlers[0].addFilter(_is_worth_logging)
    # The protocol keeps the real streams. A stray print, or a child process, cannot touch them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    _assemble().start_io(incoming, outgoing)
    sys.stderr.flush()
    os._exit(0)  # without waiting for workers; git ends when its pipes close
