// Wires the commands and views to the server.
import * as vscode from "vscode";
import { Localizer } from "./localize";
import { registerPreviews } from "./preview";
import { checkAllFiles, importIssues } from "./project";
import { Repairs } from "./repair";
import { ReportView } from "./report";
import { Server } from "./server";
import { addLanguageModel, cursor, suggest } from "./suggest";
import { type Row, SuspectsView } from "./suspects";
import { showError } from "./text";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("bugsieve", { log: true });
  const running: Server = (server = new Server(context, log, {
    "bugsieve.server.suggest": (place) => suggest(running, place),
    "bugsieve.server.repair": (place) => repairs.search(place),
  }));
  const repairs: Repairs = new Repairs(running, context.workspaceState);
  const suspects = new SuspectsView();
  const localizer = new Localizer(running, suspects);
  const report = new ReportView(
    context.extensionUri,
    (text) => void localizer.localize(text).catch(showError),
  );

  const commands: Record<string, (row?: Row) => unknown> = {
    localize: () => localizer.ask(),
    localizeSelection: () => localizer.fromSelection(),
    localizeClipboard: () => localizer.fromClipboard(),
    suggestFixes: () => suggest(running, cursor()),
    findFix: (row) => (row?.place ? repairs.findFix(row.place, suspects.report) : repairs.findFix(cursor())),
    fixFailingTest: () => repairs.search(cursor()),
    showFixes: () => {
      repairs.showLastFixes();
    },
    checkAllFiles: () => checkAllFiles(running),
    importIssues: () => importIssues(running),
    addLm: () => addLanguageModel(running),
    restart: () => running.restart(),
    showLogs: () => {
      log.show();
    },
  };
  for (const [name, run] of Object.entries(commands)) {
    const guarded = (row?: Row) => Promise.resolve(row).then(run).catch(showError);
    context.subscriptions.push(vscode.commands.registerCommand(`bugsieve.${name}`, guarded));
  }
  context.subscriptions.push(
    log,
    registerPreviews(),
    suspects,
    vscode.window.registerWebviewViewProvider("bugsieve.report", report),
  );
  running.client().catch(showError);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
