// The picker of fixes. It fills as the cascade's stages finish, and previews each diff.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ExecuteCommandRequest, ProgressType } from "vscode-languageclient/node";
import type { Place, Server } from "./server";
import { showError, withoutIcons } from "./text";

interface Fix {
  label: string;
  detail: string;
  fixed: string;
  application: unknown;
}

interface Answer {
  name: string;
  original: string;
  fixes: Fix[];
  trace: { learner: string; verdict: string }[];
}

interface Item extends vscode.QuickPickItem {
  fix: Fix;
  original: string;
}

const SCHEME = "bugsieve-preview";

function previewUri(text: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: "/method.java", query: text });
}

async function preview({ original, fix }: Item): Promise<void> {
  const options = { preview: true, preserveFocus: true, viewColumn: vscode.ViewColumn.Beside };
  await vscode.commands.executeCommand(
    "vscode.diff",
    previewUri(original),
    previewUri(fix.fixed),
    "Fix preview",
    options,
  );
}

async function closePreviews(): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(
    tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME),
  );
}

function fill(picker: vscode.QuickPick<Item>, { name, original, fixes, trace }: Answer): void {
  const [active] = picker.activeItems;
  const chosen = active === picker.items[0] ? undefined : active?.fix.fixed; // the user moved there
  picker.title = withoutIcons(`Fixes for ${name}`);
  picker.placeholder = trace.map(({ learner, verdict }) => `${learner}: ${verdict}`).join(" · ");
  picker.items = fixes.map((fix) => ({
    label: withoutIcons(fix.label),
    description: withoutIcons(fix.detail),
    fix,
    original,
  }));
  const kept = picker.items.filter((item) => item.fix.fixed === chosen);
  if (kept.length) picker.activeItems = kept;
}

export class Picker implements vscode.Disposable {
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => uri.query,
  });

  constructor(private readonly server: Server) {}

  async openAtCursor(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) throw new Error("open a Java file first");
    const { line, character } = editor.selection.active;
    await this.open({ uri: editor.document.uri.toString(), position: { line, character } });
  }

  async open(place: Place): Promise<void> {
    const client = await this.server.client();
    const picker = vscode.window.createQuickPick<Item>();
    const hidden = new vscode.CancellationTokenSource();
    const partialResultToken = randomUUID();
    const listener = client.onProgress(new ProgressType<Answer>(), partialResultToken, (answer) => {
      fill(picker, answer);
    });
    let previews = Promise.resolve(); // one after the other, so that none opens after the last is closed
    picker.onDidChangeActive(([item]) => {
      if (item) previews = previews.then(() => preview(item)).catch(showError);
    });
    picker.onDidAccept(() => {
      const application = picker.selectedItems[0]?.fix.application;
      picker.hide();
      const command = { command: "bugsieve.server.apply", arguments: [application] };
      if (application) client.sendRequest(ExecuteCommandRequest.type, command).catch(showError);
    });
    picker.onDidHide(() => {
      hidden.cancel();
      picker.dispose();
      previews.then(closePreviews).catch(showError);
    });
    Object.assign(picker, { title: "Fixes", busy: true, ignoreFocusOut: true });
    picker.show();
    try {
      const answer = await client.sendRequest<Answer>(
        "bugsieve/suggest",
        { ...place, partialResultToken },
        hidden.token,
      );
      picker.busy = false;
      if (!answer.fixes.length) picker.title = withoutIcons(`No fix for ${answer.name}`);
    } catch (error) {
      if (hidden.token.isCancellationRequested) return;
      picker.hide();
      throw error;
    } finally {
      listener.dispose();
    }
  }

  dispose(): void {
    this.provider.dispose();
  }
}
