// "Find a fix" and "Fix failing test": the server searches for a fix that passes the user's tests.
import * as vscode from "vscode";
import { ActivityWatcher } from "./activity";
import { confirmUnconfined } from "./confinement";
import { type Details, failureLines } from "./details";
import type { Answer } from "./fixes";
import { Picker } from "./picker";
import { withProgress } from "./progress";
import { chooseFolder } from "./project";
import type { Place, Server } from "./server";
import { suggest } from "./suggest";
import type { Report } from "./suspects";
import { notify, showError, withoutIcons } from "./text";

type SearchParams = Partial<Place> &
  Partial<Report> & { junit?: string[]; command?: string; failing?: boolean };

const LAST_COMMAND = "testCommand";

/** What a search has learned in which nothing passes. */
function leads({ failures, lines, nearMisses }: Answer): string[] {
  const places = lines.map(
    ({ uri, line, text }) => `  ${vscode.Uri.parse(uri).fsPath}:${String(line + 1)}: ${text}`,
  );
  return [
    ...failureLines("Failing", failures),
    ...(places.length ? ["Most suspicious lines", ...places] : []),
    ...nearMisses.flatMap(({ label, detail, diff }) => [`${label} (${detail})`, diff]),
  ];
}

export class Repairs {
  private running: vscode.CancellationTokenSource | undefined;
  private lastFound: Answer | undefined;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
    private readonly details: Details,
  ) {}

  /** A new search cancels the one before it. */
  async search(params: SearchParams, unconfined = false): Promise<void> {
    this.running?.cancel();
    const running = (this.running = new vscode.CancellationTokenSource());
    const activity = new ActivityWatcher();
    const answer = await withProgress<Answer>(
      this.server,
      "Finding a fix",
      "bugsieve/repair",
      { ...params, unconfined },
      running,
    ).finally(() => {
      activity.dispose();
    });
    if (!answer) return;
    if (answer.confinement) {
      if (await confirmUnconfined("search", answer.confinement)) await this.search(params, true);
    } else if (!answer.fixes.length) {
      this.details.offer(answer.summary, false, leads(answer));
    } else {
      this.lastFound = answer;
      const announce = () => void this.announce(answer).catch(showError);
      if (activity.mayBeBusy) announce();
      else new Picker(this.server, announce).fill(answer, true);
    }
  }

  /** Runs the folder's tests, and searches for a fix of those that fail. */
  async fixFailingTests(): Promise<void> {
    const folder = await chooseFolder();
    if (folder) await this.search({ folder, failing: true });
  }

  showLastFixes(): void {
    if (this.lastFound) new Picker(this.server).fill(this.lastFound, true);
    else void notify("no search has found a fix yet.");
  }

  /** Asks which tests show the bug. The list opens at once and fills later, so it interrupts nothing. */
  async findFix(place: Place, report?: Report): Promise<void> {
    const params = { ...place, ...report };
    const choices = this.testClasses(place).then((classes) => [
      ...classes.map((name) => ({
        label: `$(beaker) ${withoutIcons(name.slice(name.lastIndexOf(".") + 1))}`,
        description: withoutIcons(name),
        run: () => this.search({ ...params, junit: [name] }),
      })),
      { label: "$(terminal) A command…", run: () => this.withCommand(params) },
      { label: "$(lightbulb) No tests: only suggest", run: () => suggest(this.server, place) },
    ]);
    const choice = await vscode.window.showQuickPick(choices, { title: "Which tests show the bug?" });
    await choice?.run();
  }

  private async announce(answer: Answer): Promise<void> {
    const found = answer.fixes.length === 1 ? "a fix" : `${String(answer.fixes.length)} fixes`;
    if (await notify(`found ${found} for ${answer.name}.`, "Show fixes")) {
      new Picker(this.server).fill(answer, true);
    }
  }

  private async testClasses({ uri }: Place): Promise<string[]> {
    const client = await this.server.client();
    await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    return client.sendRequest<string[]>("bugsieve/tests", { uri });
  }

  private async withCommand(params: SearchParams): Promise<void> {
    const command = await vscode.window.showInputBox({
      title: "The command that runs the tests",
      prompt: "It runs in a copy of the project, once for each candidate.",
      value: this.memory.get<string>(LAST_COMMAND),
    });
    if (!command?.trim()) return;
    await this.memory.update(LAST_COMMAND, command);
    await this.search({ ...params, command });
  }
}
