"""The commands. Each imports what it needs only when it runs, so that `clarify` starts quickly."""

import typer

from bot.cli import chat, evaluate, export, gate, operate, serve
from bot.cli.common import Commands

app = typer.Typer(
    cls=Commands,
    help="Turn a vague request into decisions that a team has really made.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(cls=chat.ChatCommand)(chat.chat)
app.command()(gate.gate)
for name, (role, about) in serve.ROLES.items():
    app.command(name, help=about)(serve.command_for(role))
for command in (operate.setup, operate.doctor, operate.backup, operate.restore, export.export):
    app.command()(command)
app.command()(serve.mcp)
app.add_typer(evaluate.app, name="eval")
