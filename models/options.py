"""Options that several commands share."""

import click

from bugsieve.workspace.settings import UserSettings

clone_from = click.option(
    "--clone-from", "origin", metavar="URL", help="Clone what is missing from URL/owner/name."
)
budget = click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    default=20,
    help="CPU time for one network, at most.",
)
base = click.option(
    "--base", default=UserSettings().lm_model, help="A model on the Hugging Face Hub, or a folder."
)
