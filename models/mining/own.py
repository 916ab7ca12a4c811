"""Mines and cleans a team's own repositories into one folder to train on."""

from pathlib import Path

import click

from bugsieve.errors import InputError
from bugsieve.workspace.git import Repository
from models.mining.clean import write_clean
from models.mining.mine import mine, pairs_file
from models.mining.pairs import write_pairs
from models.mining.projects import Project


@click.command(help=__doc__)
@click.argument(
    "repositories", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def main(repositories: tuple[Path, ...], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    projects = []
    for number, folder in enumerate(repositories, 1):
        try:
            repository = Repository.holding(folder)
        except InputError as error:
            raise click.ClickException(f"{folder}: {error}") from None
        if (head := repository.resolve("HEAD")) is None:
            raise click.ClickException(f"{folder} has no commit")
        projects.append(Project(f"own-{number}/{repository.root.name}", head, "own", "train"))
        write_pairs(pairs_file(out, projects[-1]), list(mine(repository, projects[-1])))
    write_clean(out, out, projects, None, 1)


if __name__ == "__main__":
    main()
