"""Every command, in the order in which help lists them."""

from limpet._cli.commands import browsing, importing, recalling, removing, serving, upkeep, writing

COMMANDS = (
    writing.REMEMBER,
    recalling.SEARCH,
    recalling.CONTEXT,
    browsing.LIST,
    browsing.SHOW,
    writing.EDIT,
    removing.FORGET,
    removing.UNFORGET,
    removing.ERASE,
    importing.IMPORT,
    upkeep.STATS,
    upkeep.DOCTOR,
    upkeep.MAINTAIN,
    serving.MCP,
)
