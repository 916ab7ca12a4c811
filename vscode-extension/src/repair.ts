// "Find a fix" and "Fix failing test": the server searches for a fix that passes the user's tests.
import * as vscode from "vscode";
import { type Answer, Picker } from "./picker";
import { withProgress } from "./progress";
import type { Place, Server } from "./server";
import { suggest } from "./suggest";
import { withoutIcons, withoutLinks } from "./text";

const LAST_COMMAND = "testCommand";

export class Repairs {
  private running: vscode.CancellationTokenSource | undefined;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {}

  /** A new search cancels the one before it. */
  async search(place: Place, tests: object = {}): Promise<void> {
    const client = await this.server.client();
    this.running?.cancel();
    this.running = new vscode.CancellationTokenSource();
    const question = { ...place, ...tests };
    const answer = await withProgress<Answer>(
      client,
      "Finding a fix",
      "bugsieve/repair",
      question,
      this.running,
    );
    if (answer?.fixes.length) new Picker(client).fill(answer, true);
    else if (answer) void vscode.window.showWarningMessage(withoutLinks(`bugsieve: ${answer.summary}`));
  }

  /** Asks which tests show the bug. */
  async findFix(place: Place): Promise<void> {
    const client = await this.server.client();
    await vscode.workspace.openTextDocument(vscode.Uri.parse(place.uri));
    const classes = await client.sendRequest<string[]>("bugsieve/tests", { uri: place.uri });
    const choices = [
      ...classes.map((name) => ({
        label: `$(beaker) ${withoutIcons(name.slice(name.lastIndexOf(".") + 1))}`,
        description: withoutIcons(name),
        run: () => this.search(place, { junit: [name] }),
      })),
      { label: "$(terminal) A command…", run: () => this.withCommand(place) },
      { label: "$(lightbulb) No tests: only suggest", run: () => suggest(this.server, place) },
    ];
    const choice = await vscode.window.showQuickPick(choices, { title: "Which tests show the bug?" });
    await choice?.run();
  }

  private async withCommand(place: Place): Promise<void> {
    const command = await vscode.window.showInputBox({
      title: "The command that runs the tests",
      prompt: "It runs in a copy of the project, once for each candidate.",
      value: this.memory.get<string>(LAST_COMMAND),
    });
    if (!command?.trim()) return;
    await this.memory.update(LAST_COMMAND, command);
    await this.search(place, { command });
  }
}
