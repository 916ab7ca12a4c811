// Keeps users' text as text in the places where VS Code reads markup.
import * as vscode from "vscode";

/** An error that the user has already been shown, with its remedy. */
export class AlreadyShown extends Error {}

export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function messageOf(error: unknown): string {
  return withoutLinks(`bugsieve: ${error instanceof Error ? error.message : String(error)}`);
}

export function showError(error: unknown): void {
  if (!(error instanceof AlreadyShown)) void vscode.window.showErrorMessage(messageOf(error));
}
