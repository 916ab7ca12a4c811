// The commands that work on a whole folder: "Check all files" and "Import issues…".
import * as vscode from "vscode";
import { withProgress } from "./progress";
import type { Server } from "./server";
import { counted, notify, withoutLinks } from "./text";

interface CheckAnswer {
  methods: unknown[];
  checked: number;
  /** Each file or method that could not be read, with the reason. */
  skipped: string[];
}

/** Returns the URI of the only folder, or of the one that the user picks; nothing if they cancel. */
export async function chooseFolder(): Promise<string | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!folders.length) throw new Error("open a folder first");
  const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0];
  return folder?.uri.toString();
}

/** The server publishes the findings as diagnostics. */
export async function checkAllFiles(server: Server): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) return;
  const answer = await withProgress<CheckAnswer>(server, "Checking all files", "bugsieve/check", { folder });
  if (!answer) return;
  if (answer.skipped.length) {
    const skipped = `bugsieve: skipped ${String(answer.skipped.length)}: ${answer.skipped.join("; ")}`;
    void vscode.window.showWarningMessage(withoutLinks(skipped));
  }
  const checked = counted(answer.checked, "method");
  if (!answer.methods.length) {
    await notify(`no findings in ${checked}.`);
  } else if (await notify(`findings in ${String(answer.methods.length)} of ${checked}.`, "Show problems")) {
    await vscode.commands.executeCommand("workbench.actions.view.problems");
  }
}

export async function importIssues(server: Server): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) return;
  const files = await vscode.window.showOpenDialog({
    title: "The JSON of gh issue list, or JIRA's CSV export",
    openLabel: "Import",
    defaultUri: vscode.Uri.parse(folder),
  });
  if (!files?.[0]) return;
  const answer = await withProgress<{ imported: number; linked: number }>(
    server,
    "Importing issues",
    "bugsieve/importIssues",
    { uri: files[0].toString(), folder },
  );
  if (answer) {
    await notify(
      `imported ${counted(answer.imported, "issue")}; commits name ${String(answer.linked)} of them.`,
    );
  }
}
