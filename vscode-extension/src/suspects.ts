// The tree of suspect files, with their reasons and methods.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Place } from "./server";

interface Suspect {
  path: string;
  uri: string;
  score: number;
  reasons: string[];
  methods: { name: string; line: number }[];
}

export interface Suspects {
  files: Suspect[];
  similar: { commit: string; subject: string; files: string[] }[];
  notes: string[];
}

/** A bug report's text, and the URI of the folder whose files were ranked for it. */
export interface Report {
  report: string;
  folder: string;
}

export class Row extends vscode.TreeItem {
  children: Row[] = [];
  place?: Place;

  constructor(label: string, icon: vscode.ThemeIcon | string, more: Partial<Row> = {}) {
    super(label);
    Object.assign(this, { iconPath: typeof icon === "string" ? new vscode.ThemeIcon(icon) : icon }, more);
  }
}

const EXPANDED_ROWS = 1;
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

function openCommand(suspect: Suspect, line = 1): vscode.Command {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  return { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(suspect.uri), { selection }] };
}

function fixTarget({ uri }: Suspect, line = 1): Partial<Row> {
  return {
    contextValue: "suspect",
    place: { uri: vscode.Uri.parse(uri).toString(), position: { line: line - 1, character: 0 } },
  };
}

function suspectRow(suspect: Suspect, rank: number): Row {
  const reasons = suspect.reasons.map((reason) => new Row(reason, "info"));
  const methods = suspect.methods.map(
    ({ name, line }) =>
      new Row(name, "symbol-method", {
        description: `line ${String(line)}`,
        command: openCommand(suspect, line),
        ...fixTarget(suspect, line),
      }),
  );
  return new Row(path.posix.basename(suspect.path), vscode.ThemeIcon.File, {
    description: `${(100 * suspect.score).toFixed(0)}% · ${path.posix.dirname(suspect.path)}`,
    tooltip: [suspect.path, ...suspect.reasons].join("\n"),
    resourceUri: vscode.Uri.parse(suspect.uri),
    command: openCommand(suspect, suspect.methods[0]?.line),
    collapsibleState: rank < EXPANDED_ROWS ? Expanded : Collapsed,
    ...fixTarget(suspect, suspect.methods[0]?.line),
    children: [...reasons, ...methods],
  });
}

function similarRow(fixes: Suspects["similar"]): Row {
  const children = fixes.map(
    ({ commit, subject, files }) =>
      new Row(`${commit.slice(0, 7)} ${subject}`, "git-commit", {
        tooltip: [commit, subject, ...files].join("\n"),
      }),
  );
  return new Row("Similar earlier fixes", "history", { collapsibleState: Expanded, children });
}

export class SuspectsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private rows: Row[] = [];
  private generation = 0;
  /** What the rows were ranked for. */
  report: Report | undefined;
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("bugsieve.suspects", { treeDataProvider: this });

  async show({ files, similar, notes }: Suspects, report: Report): Promise<void> {
    this.report = report;
    this.rows = [...files.map(suspectRow), ...(similar.length ? [similarRow(similar)] : [])];
    this.generation++; // new ids, or rows would stay folded as they were for the last report
    this.rows.forEach((row, place) => (row.id = `${String(this.generation)}.${String(place)}`));
    this.tree.message = notes.join(" ") || undefined;
    this.changed.fire(undefined);
    await vscode.commands.executeCommand("bugsieve.suspects.focus");
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] {
    return row?.children ?? this.rows;
  }

  dispose(): void {
    this.tree.dispose();
  }
}
