// Notices that the user went on working during a search, so that its result does not take the keyboard.
import * as vscode from "vscode";

/** Logs change and scroll by themselves. */
function isLog(document: vscode.TextDocument): boolean {
  return document.uri.scheme === "output";
}

export class ActivityWatcher implements vscode.Disposable {
  private hasMoved = false;
  private readonly listeners: vscode.Disposable;

  constructor() {
    const { window, workspace } = vscode;
    const moved = () => (this.hasMoved = true);
    this.listeners = vscode.Disposable.from(
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length && !isLog(document)) moved();
      }),
      window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (!isLog(textEditor.document)) moved();
      }),
      window.onDidChangeWindowState(({ focused }) => {
        if (!focused) moved();
      }),
      window.onDidChangeActiveTextEditor(moved),
      window.onDidChangeActiveNotebookEditor(moved),
      window.onDidChangeActiveTerminal(moved),
    );
  }

  /** VS Code reports neither the focus nor the keys of a terminal, so any that was ever typed in counts. */
  get mayBeBusy(): boolean {
    return this.hasMoved || vscode.window.terminals.some(({ state }) => state.isInteractedWith);
  }

  dispose(): void {
    this.listeners.dispose();
  }
}
