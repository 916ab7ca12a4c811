// Messages to the user, in which their own text stays text though VS Code reads markup there.
import * as vscode from "vscode";

/** An error that the user has already been shown, with its remedy. */
export class AlreadyShown extends Error {}

export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function counted(count: number, noun: string): string {
  return `${String(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Shows a notification, and returns true if the user presses its button. */
export async function notify(message: string, ...button: [string] | []): Promise<boolean> {
  const choice = await vscode.window.showInformationMessage(withoutLinks(`bugsieve: ${message}`), ...button);
  return choice !== undefined;
}

export function messageOf(error: unknown): string {
  return withoutLinks(`bugsieve: ${error instanceof Error ? error.message : String(error)}`);
}

export function showError(error: unknown): void {
  if (!(error instanceof AlreadyShown)) void vscode.window.showErrorMessage(messageOf(error));
}
