// Wires the commands and views to the server.
import * as vscode from "vscode";
import { Details } from "./details";
import { Localizer } from "./localize";
import { registerPreviews } from "./preview";
import { checkAllFiles, importIssues } from "./project";
import { Repairs } from "./repair";
import { ReportView } from "./report";
import { Server } from "./server";
import { addLanguageModel, cursor, suggest } from "./suggest";
import { type Row, SuspectsView } from "./suspects";
import { showError } from "./text";
import { verifyChanges } from "./verify";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("bugsieve", { log: true });
  const running: Server = (server = new Server(context, log, {
    "bugsieve.server.suggest": (place) => suggest(running, place),
    "bugsieve.server.repair": (place) => repairs.search(place),
  }));
  const details = new Details();
  const repairs: Repairs = new Repairs(running, context.workspaceState, details);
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
    fixFailingTests: () => repairs.fixFailingTests(),
    verify: () => verifyChanges(running, details),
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
    details,
    registerPreviews(),
    suspects,
    vscode.window.registerWebviewViewProvider("bugsieve.report", report),
  );
  running.client().catch(showError);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
