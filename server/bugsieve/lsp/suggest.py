"""Runs the whole cascade on a method, when the user asks."""

from functools import partial

import msgspec
from lsprotocol import types

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.lsp.answers import Answer, Position, offer, suggestion
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.edits import Applier
from bugsieve.lsp.progress import Token, own_token, with_progress
from bugsieve.lsp.session import Session, path_of
from bugsieve.lsp.work import Job, Worker, in_background
from bugsieve.repair.candidates import LM
from bugsieve.repair.learners.installed import add_language_model, added_names
from bugsieve.repair.outcomes import Outcome

SUGGEST, SUGGEST_COMMAND = "bugsieve/suggest", "bugsieve.server.suggest"
ADD_LM, ADD_LM_COMMAND = "bugsieve/addLm", "bugsieve.server.addLm"
WANTED = 5


class Question(msgspec.Struct, rename="camel"):
    uri: str
    position: Position
    partial_result_token: Token = None


class Download(msgspec.Struct, rename="camel"):
    work_done_token: Token = None


class Suggester:
    def __init__(self, session: Session, documents: Documents, applier: Applier) -> None:
        self._session, self._documents, self._applier = session, documents, applier
        self._worker, self._downloads = Worker("suggestions"), Worker("downloads")
        session.answer(SUGGEST, Question, self._suggest)
        session.answer(SUGGEST_COMMAND, Question, self._suggest_and_offer, command=True)
        session.answer(ADD_LM, Download, self._add_language_model)
        session.answer(ADD_LM_COMMAND, Download, self._add_language_model, command=True)

    async def _suggest(self, question: Question) -> Answer:
        cursor, user = question.position.checked(), self._session.user_settings()
        document, analysis = await self._documents.needed(question.uri)
        if not (method := analysis.method_under(cursor)):
            raise InputError("the cursor is not in a method")
        lacks_lm = LM not in added_names()

        def answer(outcome: Outcome) -> Answer:
            fixes = [suggestion(analysis, method, fix) for fix in outcome.fixes]
            return Answer(method.name, fixes, outcome.trace, lacks_lm=lacks_lm)

        def keep(outcome: Outcome) -> None:
            document.remember(analysis.keys[method], outcome)
            for error in filter(None, (stage.error for stage in outcome.trace)):
                self._session.warn_once(error)
            if question.partial_result_token is not None:
                partial_answer = msgspec.to_builtins(answer(outcome))
                self._session.progress(types.ProgressParams(question.partial_result_token, partial_answer))

        def work(job: Job) -> Outcome:
            outcome, cascade = Outcome(), analysis.repairer.build_cascade(user, path_of(question.uri))
            for outcome in cascade.stages(method, WANTED, cursor.line + 1):
                job.on_loop(partial(keep, outcome))
            return outcome

        return answer(await self._worker.run(work))

    async def _suggest_and_offer(self, question: Question) -> Answer:
        answer = await self._suggest(question)
        in_background(offer(self._session, self._applier, answer))
        return answer

    async def _add_language_model(self, download: Download) -> str:
        model = self._session.user_settings().lm_model

        def work(progress: Progress) -> None:
            add_language_model(model, progress)

        token = download.work_done_token or await own_token(self._session)
        await with_progress(self._session, self._downloads, token, "Adding the language model", work)
        return model
