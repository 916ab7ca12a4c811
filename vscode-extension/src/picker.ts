// The picker of fixes, which previews each diff and applies the chosen one.
import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { showError, withoutIcons } from "./text";

interface Fix {
  label: string;
  detail: string;
  original: string;
  fixed: string;
  application: { uri: string; edits: [number, ...unknown[]][] };
}

export interface Answer {
  name: string;
  fixes: Fix[];
  trace: { learner: string; verdict: string }[];
  summary: string;
  lacksLm: boolean;
}

interface Item extends vscode.QuickPickItem {
  fix?: Fix;
}

const SCHEME = "bugsieve-preview";
const ADD_LM: Item = {
  label: "$(cloud-download) Add the language model",
  description: "better suggestions, after one download from the Hugging Face Hub",
  alwaysShow: true,
};

export function registerPreviews(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => uri.query,
  });
}

function previewUri(text: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: "/method.java", query: text });
}

async function preview({ original, fixed }: Fix): Promise<void> {
  const options = { preview: true, preserveFocus: true, viewColumn: vscode.ViewColumn.Beside };
  await vscode.commands.executeCommand(
    "vscode.diff",
    previewUri(original),
    previewUri(fixed),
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

/** The fix may be in another file than the one that the user asked from. */
async function apply(client: LanguageClient, { application }: Fix): Promise<void> {
  await client.sendRequest(ExecuteCommandRequest.type, {
    command: "bugsieve.server.apply",
    arguments: [application],
  });
  if (vscode.window.activeTextEditor?.document.uri.toString() !== application.uri) {
    const line = application.edits[0]?.[0] ?? 0;
    await vscode.window.showTextDocument(vscode.Uri.parse(application.uri), {
      selection: new vscode.Range(line, 0, line, 0),
    });
  }
}

export class Picker {
  private readonly list = vscode.window.createQuickPick<Item>();
  private readonly hiding = new vscode.CancellationTokenSource();
  readonly hidden = this.hiding.token;

  constructor(client: LanguageClient) {
    const { list } = this;
    let previews = Promise.resolve(); // one after the other, so that none opens after the last is closed
    let chosen: Item | undefined;
    list.onDidChangeActive(([item]) => {
      const fix = item?.fix;
      if (fix) previews = previews.then(() => preview(fix)).catch(showError);
    });
    list.onDidAccept(() => {
      [chosen] = list.selectedItems;
      list.hide();
    });
    list.onDidHide(() => {
      this.hiding.cancel();
      list.dispose();
      previews
        .then(closePreviews)
        .then(async () => {
          if (chosen?.fix) await apply(client, chosen.fix);
          else if (chosen) await vscode.commands.executeCommand("bugsieve.addLm");
        })
        .catch(showError);
    });
    Object.assign(list, { title: "Fixes", busy: true, ignoreFocusOut: true });
    list.show();
  }

  fill({ name, fixes, trace, summary, lacksLm }: Answer, isFinal: boolean): void {
    const { list } = this;
    const [active] = list.activeItems;
    const chosen = active === list.items[0] ? undefined : active?.fix?.fixed; // the user moved there
    list.title = withoutIcons(`${isFinal && !fixes.length ? "No fix" : "Fixes"} for ${name}`);
    list.busy = !isFinal;
    list.placeholder = summary || trace.map(({ learner, verdict }) => `${learner}: ${verdict}`).join(" · ");
    const items = fixes.map((fix) => ({
      label: withoutIcons(fix.label),
      description: withoutIcons(fix.detail),
      fix,
    }));
    list.items = isFinal && lacksLm ? [...items, ADD_LM] : items;
    const kept = items.filter((item) => item.fix.fixed === chosen);
    if (kept.length) list.activeItems = kept;
  }

  hide(): void {
    this.list.hide();
  }
}
