"""The commands that run the service or talk to it."""

import typer

commands = typer.Typer()
