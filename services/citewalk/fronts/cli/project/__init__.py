"""`citewalk project`: a literature search that remembers its decisions."""

from pkgutil import resolve_name

from typer import Typer

from citewalk.fronts.cli.groups import expand_groups

_COMMANDS = {
    "init": "setup:init",
    "set": "setup:set_settings",
    "status": "listing:status",
    "list": "listing:list_decisions",
    "include": "deciding:include",
    "exclude": "deciding:exclude",
    "maybe": "deciding:maybe",
    "forget": "deciding:forget",
    "undo": "deciding:undo",
    "harvest": "setup:harvest",
    "recommend": "suggesting:recommend",
    "next": "suggesting:next_papers",
    "screen": "screening:screen",
    "links": "chasing:links",
    "new": "new:new",
    "add": "records:add",
    "duplicates": "records:duplicates",
    "import": "exchange:import_decisions",
    "export": "exchange:export",
    "report": "exchange:report",
}

app = Typer(
    no_args_is_help=True, help="Keep a search's decisions in a folder, and learn from them."
)
for _name, _function in _COMMANDS.items():
    app.command(_name)(expand_groups(resolve_name(f"{__name__}.{_function}")))
