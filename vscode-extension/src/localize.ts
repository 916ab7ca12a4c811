// "Localize bug": gets a report from the user, and the suspects from the server.
import * as vscode from "vscode";
import { withProgress } from "./progress";
import { chooseFolder } from "./project";
import type { Server } from "./server";
import type { Suspects, SuspectsView } from "./suspects";
import { withoutIcons } from "./text";

function selection(): string {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.getText(editor.selection) ?? "";
}

function firstLine(text: string): string {
  return withoutIcons(
    text
      .trimStart()
      .slice(0, 100)
      .split(/[\r\n]/)[0] ?? "",
  );
}

export class Localizer {
  private running: vscode.CancellationTokenSource | undefined;

  constructor(
    private readonly server: Server,
    private readonly view: SuspectsView,
  ) {}

  async ask(): Promise<void> {
    const selected = selection();
    const choices = [
      ...(selected.trim()
        ? [
            {
              label: "Use the selection",
              description: firstLine(selected),
              run: () => this.localize(selected),
            },
          ]
        : []),
      { label: "Paste a report…", run: () => vscode.commands.executeCommand("bugsieve.report.focus") },
      { label: "Use the clipboard", run: () => this.fromClipboard() },
    ];
    const choice = await vscode.window.showQuickPick(choices, { title: "Localize bug" });
    await choice?.run();
  }

  fromSelection(): Promise<void> {
    return this.localize(selection());
  }

  async fromClipboard(): Promise<void> {
    await this.localize(await vscode.env.clipboard.readText());
  }

  /** A new report cancels the one before it. */
  async localize(report: string): Promise<void> {
    const folder = await chooseFolder();
    if (!folder) return;
    this.running?.cancel();
    this.running = new vscode.CancellationTokenSource();
    const params = { report, folder };
    const found = await withProgress<Suspects>(
      this.server,
      "Localizing",
      "bugsieve/localize",
      params,
      this.running,
    );
    if (found) await this.view.show(found, params);
  }
}
