// Wires the commands and views to the server.
import * as vscode from "vscode";
import { Localizer } from "./localize";
import { ReportView } from "./report";
import { Server } from "./server";
import { Picker } from "./suggest";
import { SuspectsView } from "./suspects";
import { showError } from "./text";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("bugsieve", { log: true });
  const running = (server = new Server(context, log, (place) => picker.open(place)));
  const picker: Picker = new Picker(running);
  const suspects = new SuspectsView();
  const localizer = new Localizer(running, suspects);
  const report = new ReportView(
    context.extensionUri,
    (text) => void localizer.localize(text).catch(showError),
  );

  const commands: Record<string, () => unknown> = {
    localize: () => localizer.ask(),
    localizeSelection: () => localizer.fromSelection(),
    localizeClipboard: () => localizer.fromClipboard(),
    suggestFixes: () => picker.openAtCursor(),
    restart: () => running.restart(),
    showLogs: () => {
      log.show();
    },
  };
  for (const [name, run] of Object.entries(commands)) {
    const guarded = () => Promise.resolve(run()).catch(showError);
    context.subscriptions.push(vscode.commands.registerCommand(`bugsieve.${name}`, guarded));
  }
  context.subscriptions.push(
    log,
    picker,
    suspects,
    vscode.window.registerWebviewViewProvider("bugsieve.report", report),
  );
  running.client().catch(showError);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
