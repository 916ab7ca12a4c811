// The diff of a fix, in a tab beside the user's editor.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Fix } from "./fixes";
import { showError } from "./text";

const SCHEME = "bugsieve-preview";
const OPTIONS = { preview: true, preserveFocus: true, viewColumn: vscode.ViewColumn.Beside };
/** Its language, in package.json, is Java with long lines wrapped, so that no change lies off screen. */
const PATH = "/method.bugsieve-preview";
/** The picker covers the top of the tab. */
const TOP_MARGIN = "\n".repeat(10);

/** Tabs open and close one after the other, so that none opens after the last is closed. */
let queue = Promise.resolve();
let latest: Fix | undefined;

function enqueue(step: () => Thenable<unknown>): Promise<void> {
  return (queue = queue.then(step).then(() => undefined, showError));
}

function previewUri(text = ""): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: PATH, query: TOP_MARGIN + text });
}

function previewIn(tab: vscode.Tab | undefined): vscode.TabInputTextDiff | undefined {
  const input = tab?.input;
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME ? input : undefined;
}

function previewTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(previewIn);
}

export function registerPreviews(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => uri.query,
  });
}

/** Without a fix, an open preview goes blank. A preview whose turn comes after a newer request is skipped. */
export function showPreview(fix: Fix | undefined): Promise<void> {
  latest = fix;
  return enqueue(async () => {
    if (fix !== latest || (!fix && !previewTabs().length)) return;
    const title = fix ? `Fix preview: ${path.posix.basename(vscode.Uri.parse(fix.uri).path)}` : "Fix preview";
    const sides = [previewUri(fix?.original), previewUri(fix?.fixed)];
    await vscode.commands.executeCommand("vscode.diff", ...sides, title, OPTIONS);
  });
}

/** Returns true if the fix's diff is on screen. The user may have closed or covered it. */
export function isPreviewed(fix: Fix): boolean {
  const { query } = previewUri(fix.fixed);
  return vscode.window.tabGroups.all.some((group) => previewIn(group.activeTab)?.modified.query === query);
}

export function closePreviews(): Promise<void> {
  return enqueue(() => vscode.window.tabGroups.close(previewTabs()));
}
