// The question whether tests may run without confinement.
import * as vscode from "vscode";
import { withoutLinks } from "./text";

const RUN_UNCONFINED = "Run with my full rights";
const WHAT_RUNS = { search: "Random edits of your code", verify: "The changed code" };

/**
 * Asks in a notification, which never takes the keyboard, where a dialog would. That of an error stays
 * until it is answered. The warning comes first, since VS Code cuts a long message short.
 */
export async function confirmUnconfined(work: keyof typeof WHAT_RUNS, reason: string): Promise<boolean> {
  const question =
    `bugsieve: ${work} without confinement? ${WHAT_RUNS[work]} would then run with your full ` +
    `rights, and could delete files or change a database. Why it stopped: ${reason}`;
  const cancel = work === "search" ? "Cancel search" : "Cancel";
  const choice = await vscode.window.showErrorMessage(withoutLinks(question), cancel, RUN_UNCONFINED);
  return choice === RUN_UNCONFINED;
}
