"""How many of the fixes offered for random methods of a built project compile on its real classpath."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import click

from bugsieve.api.suggest import build_cascade
from bugsieve.java.jvm.javac import Javac
from bugsieve.java.jvm.process import Jvm
from bugsieve.java.projects import read_classpath
from bugsieve.java.source import Source
from bugsieve.repair.learner import Context
from bugsieve.workspace.decoding import to_text
from bugsieve.workspace.state import Workspace


@click.command(help=__doc__)
@click.argument("sources", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("classpath")
@click.option("--methods", default=60)
def main(sources: Path, classpath: str, methods: int) -> None:
    random, jvm, counts = Random(0), Jvm("-Xss16m"), Counter[str]()
    paths = sorted(sources.resolve().rglob("*.java"))

    def errors(path: Path, data: bytes) -> list[str]:
        javac = Javac(read_classpath(classpath, Path.cwd()))
        return [error.message for error in javac.check(jvm, {path: to_text(data).encode()}, 120)]

    while counts["methods"] < methods:
        source = Source((path := random.choice(paths)).read_bytes())
        if not (long_methods := [m for m in source.methods if not m.broken and len(m.words) > 20]) or errors(
            path, source.data
        ):
            continue
        method = random.choice(long_methods)
        counts["methods"] += 1
        for label, compiles in (("with a JDK", True), ("without", False)):
            for fix in build_cascade(path, Workspace({"compile": compiles})).run(Context(method), 5).fixes:
                found = errors(path, method.file_with(fix.fixed))
                counts.update({f"offered {label}": 1, f"compile {label}": not found})
                if found and compiles:
                    click.echo(f"{path.name}: {fix.title}: {found[0]}", err=True)
    click.echo(json.dumps(counts))
    jvm.close()


if __name__ == "__main__":
    main()
