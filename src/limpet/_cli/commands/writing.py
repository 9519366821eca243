"""Saving a fact, and changing a memory."""

from limpet._cli.command import Call, Command, text_of
from limpet._cli.describing import masking, short_id
from limpet._cli.flags import ALLOW_SECRETS, PRIVATE, Flag, json_object, moment, names, switch
from limpet.errors import InvalidInputError


def _remember(call: Call) -> None:
    flags, text = call.flags, text_of(call.words)
    with call.open() as store:
        fact = store.remember(
            text,
            title=flags.title,
            tags=flags.tag,
            pinned=flags.pin,
            entity=flags.entity,
            key=flags.key,
            valid_from=flags.valid_from,
            valid_to=flags.valid_to,
            metadata=flags.metadata,
            ref=flags.ref,
            private=flags.private,
            all_projects=flags.all_projects,
            allow_secrets=flags.allow_secrets,
        )
    id = short_id(fact.id)
    outcome = f"Remembered as {id}." if fact.added else f"Already remembered as {id}; no new memory was added."
    call.reply(fact, lambda: "\n".join((outcome, *masking(fact))))


REMEMBER = Command(
    name="remember",
    run=_remember,
    operands="TEXT",
    words=(1, None),
    summary="Save a fact.",
    details="A TEXT of - reads standard input. Secrets are masked, and a repeat adds nothing.",
    example='limpet remember "We deploy on Thursdays" --tag ops,releases',
    flags=(
        Flag("--title", "TITLE", "a short name for it"),
        Flag("--tag", "TAG", "a tag; repeat the flag or use commas for more", names, repeatable=True),
        switch("--pin", "put it in every context block (owner only)"),
        Flag("--entity", "NAME", "who or what it is about"),
        Flag("--key", "NAME", "which property of the entity; ends its earlier value"),
        Flag("--valid-from", "TIME", "when it became true (default: now)", moment),
        Flag("--valid-to", "TIME", "the first moment at which it is no longer true", moment),
        Flag("--metadata", "JSON", "a JSON object to keep with it", json_object),
        Flag("--ref", "REF", "your own id for it, which works wherever an id does"),
        PRIVATE,
        switch("--all-projects", "for every project, not only the one named by --project"),
        ALLOW_SECRETS,
    ),
)


def _edit(call: Call) -> None:
    flags, (id, *words) = call.flags, call.words
    if flags.pin and flags.unpin:
        raise InvalidInputError("give either --pin or --unpin, not both")
    text = text_of(words) if words else None
    with call.open() as store:
        before = store.get(id)
        memory = store.edit(
            before.id,
            text,
            title=flags.title,
            tags=flags.tag,
            metadata=flags.metadata,
            pinned=flags.pin if flags.pin or flags.unpin else None,
            allow_secrets=flags.allow_secrets,
        )
    outcome = f"Edited {short_id(memory.id)}; this is version {memory.version}."
    if memory.version == before.version:
        outcome = f"Nothing changed: {short_id(memory.id)} is like that already."
    call.reply(memory, lambda: "\n".join((outcome, *masking(memory))))


EDIT = Command(
    name="edit",
    run=_edit,
    operands="ID [TEXT]",
    words=(1, None),
    summary="Change a memory, keeping its earlier versions.",
    details="What is not given stays as it is. A TEXT of - reads standard input.",
    example='limpet edit 3f2a9c1e "We deploy on Fridays" --tag ops',
    flags=(
        Flag("--title", "TITLE", 'replace the title; "" clears it'),
        Flag("--tag", "TAG", 'replace the tags (repeat, or use commas); "" clears them', names, repeatable=True),
        Flag("--metadata", "JSON", "replace the metadata; {} clears it", json_object),
        switch("--pin", "put it in every context block (owner only)"),
        switch("--unpin", "undo --pin (owner only)"),
        ALLOW_SECRETS,
    ),
)
