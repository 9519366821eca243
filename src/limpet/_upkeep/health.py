"""What `doctor` looks at."""

from limpet._core.session import Session
from limpet.errors import EmbeddingError, StorageError
from limpet.types import Check


def check(session: Session) -> list[Check]:
    return [*session.storage.check(), *_check_embeddings(session)]


def _check_embeddings(session: Session) -> list[Check]:
    embeddings = session.embeddings
    if embeddings.model is None:
        return [Check(name="model", status="ok", detail="embeddings are turned off; search is by words only")]
    try:
        embeddings.load(insist=True)
        dimensions = len(embeddings.of_query("Is the model working?"))
    except EmbeddingError as error:
        return [Check(name="model", status="warning", detail=f"{error}. Search is by words only meanwhile.")]
    model = Check(name="model", status="ok", detail=f"{embeddings.model} works ({dimensions} dimensions)")
    try:
        with session.read() as reads:
            waiting = reads.count_unembedded(embeddings.model)
    except StorageError:
        return [model]
    if waiting:
        detail = f"{waiting:,} memories have no vector from {embeddings.model} yet. `limpet maintain` adds them."
        return [model, Check(name="vectors", status="warning", detail=detail)]
    return [model, Check(name="vectors", status="ok", detail="every memory has its vectors")]
